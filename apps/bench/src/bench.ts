import type { Result } from "./bench/figures.js";
import { type Options, parseOptions, USAGE } from "./bench/options.js";
import { buildReport, formatReport } from "./bench/report.js";
import { runStage } from "./bench/stage.js";

function readOptions(): Options {
  try {
    return parseOptions(process.argv.slice(2));
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${USAGE}`);
    process.exit(2);
  }
}

async function run(options: Options): Promise<void> {
  const results: Result[] = [];
  for (const stage of new Set(options.scenarios.map((scenario) => scenario.stage))) {
    for (const era of options.eras ?? stage.eras) results.push(...(await runStage(stage, era, options)));
  }
  console.error(`Measured in ${process.uptime().toFixed(0)} s`);
  const report = buildReport(results, options.pace);
  console.log(options.json ? JSON.stringify(report, null, 2) : `\n${formatReport(report)}`);

  // A wrong reply fails the run. A missed goal doesn't, since a busy machine can cause one.
  const broken = ({ status, target }: Result): boolean =>
    status === "failed" || (status === "unsupported" && target === "postern");
  if (results.some(broken)) process.exitCode = 1;
}

const options = readOptions();
if (options.help) console.log(USAGE);
else await run(options);
