import { type Options, parseOptions, USAGE } from "./conformance/options.js";
import { planRuns } from "./conformance/plan.js";
import { scoreRun } from "./conformance/score.js";
import { installSuite, runSuite } from "./conformance/suite.js";
import { withTarget } from "./conformance/target.js";

async function conforms(options: Options): Promise<boolean> {
  const suite = await installSuite();
  const plans = await planRuns(suite, options);
  const upstream = options.upstream ?? "the fixture";
  console.log(`Testing ${upstream} ${options.direct ? "directly" : `through Postern on Node ${process.version}`}`);

  return withTarget(options, async (target) => {
    let allPassed = true;
    for (const plan of plans) {
      const { passed, report } = scoreRun(plan, await runSuite(suite, target.url, plan.flags));
      console.log(report);
      allPassed &&= passed;
    }
    if (!allPassed && target.log()) console.error(`The end of Postern's log:\n${target.log()}`);
    return allPassed;
  });
}

try {
  const options = parseOptions(process.argv.slice(2));
  if (options.help) console.log(USAGE);
  else if (!(await conforms(options))) process.exitCode = 1;
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
