import { freePort } from "@postern/testkit/ports";
import { programPath } from "../harness/checkout.js";
import { LOOPBACK, startServer } from "../harness/processes.js";
import { Contestant } from "./contestant.js";
import type { Era } from "./eras.js";
import type { Result } from "./figures.js";
import type { Options } from "./options.js";
import type { Stage } from "./scenarios.js";
import { type Launch, takesPart } from "./targets.js";

const MAX_CALLS_IN_A_ROUND = 50_000;

/** Fresh processes for each era, so that neither its memory nor its compiled code carries over to the other. */
export async function runStage(stage: Stage, era: Era, options: Options): Promise<Result[]> {
  const { pace, profileFolder } = options;
  const scenarios = options.scenarios.filter((scenario) => scenario.stage === stage);
  const contestants = options.targets
    .map(
      (target) =>
        new Contestant(
          target,
          era,
          scenarios.filter((scenario) => takesPart(target, scenario)),
        ),
    )
    .filter((contestant) => contestant.scenarios.length > 0);
  if (contestants.length === 0) return [];
  console.error(`Measuring ${scenarios.map(({ id }) => id).join(", ")} with a ${era} client`);

  const profileFlags = profileFolder
    ? ["--cpu-prof", `--cpu-prof-dir=${profileFolder}`, `--cpu-prof-name=TARGET-${stage.id}-${era}.cpuprofile`]
    : [];
  const { upstream, stop } = await prepareUpstream(stage);
  try {
    for (const contestant of contestants) {
      await contestant.start({ era, upstream, transport: stage.transport, profileFlags });
    }
    for (const contestant of contestants) await contestant.warmUp(pace);
    // Taking turns spreads any drift in the machine's speed over all the figures that get compared.
    for (let round = 0; round < pace.rounds; round++) {
      for (const scenario of scenarios) {
        for (const contestant of contestants) {
          await contestant.measureRound(scenario, { calls: MAX_CALLS_IN_A_ROUND, ms: pace.roundMs });
        }
      }
    }
    for (const contestant of contestants) await contestant.checkAudit();
  } finally {
    await Promise.all(contestants.map((contestant) => contestant.stop()));
    await stop?.();
  }
  return contestants.flatMap((contestant) => contestant.results());
}

async function prepareUpstream(stage: Stage): Promise<{ upstream: Launch["upstream"]; stop?(): Promise<void> }> {
  if (stage.transport === "function") return { upstream: [programPath("fixture-function")] };
  const isApi = stage.transport === "api";
  const args = [programPath(isApi ? "fixture-api" : "fixture-upstream"), ...stage.fixtureFlags];
  if (stage.transport === "stdio") return { upstream: [process.execPath, ...args] };
  const port = await freePort();
  const { stop } = await startServer({ name: "The fixture upstream", args: [...args, `--port=${port}`], port });
  return { upstream: [`http://${LOOPBACK}:${port}/${isApi ? "search" : "mcp"}`], stop };
}
