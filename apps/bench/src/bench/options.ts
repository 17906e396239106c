import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { ERAS, type Era } from "./eras.js";
import { SCENARIOS, type Scenario } from "./scenarios.js";
import { TARGETS, type Target, takesPart } from "./targets.js";

export interface Pace {
  /** For each target in a stage, shared among its scenarios. */
  warmUpMs: number;
  /** The small calls that each target should have made by then. supergateway is still being compiled after 15,000. */
  warmUpCalls: number;
  rounds: number;
  roundMs: number;
  /** Whether every target gets warm enough for its figures to decide a goal. */
  conclusive: boolean;
}

export interface Options {
  scenarios: Scenario[];
  targets: Target[];
  /** In place of each stage's own. */
  eras: Era[] | undefined;
  pace: Pace;
  json: boolean;
  help: boolean;
  profileFolder: string | undefined;
}

const FULL: Pace = { warmUpMs: 3000, warmUpCalls: 25_000, rounds: 4, roundMs: 300, conclusive: true };
const QUICK: Pace = { warmUpMs: 700, warmUpCalls: 0, rounds: 3, roundMs: 120, conclusive: false };

export const USAGE = `Usage: npm run bench -- [flags]

  --only ID,…      scenarios: ${ids(SCENARIOS)}
  --targets ID,…   targets: ${ids(TARGETS)}
  --era DATE,…     the clients' revisions: ${ERAS.join(", ")}
  --callers N      in place of each scenario's own number
  --warm-up MS     for each target (${FULL.warmUpMs})
  --round MS       the length of a round (${FULL.roundMs})
  --quick          short rounds after a short warm-up: rough figures and no verdicts
  --json           print the figures as JSON
  --profile DIR    write CPU profiles of Postern to DIR, which slows it`;

export function parseOptions(args: string[]): Options {
  const { values } = parseArgs({
    args,
    options: {
      only: { type: "string" },
      targets: { type: "string" },
      era: { type: "string" },
      callers: { type: "string" },
      "warm-up": { type: "string" },
      round: { type: "string" },
      quick: { type: "boolean", default: false },
      json: { type: "boolean", default: false },
      profile: { type: "string" },
      help: { type: "boolean", default: false },
    },
  });
  const scenarios = choose("scenario", SCENARIOS, values.only).map((scenario) => ({
    ...scenario,
    callers: count("callers", values.callers) ?? scenario.callers,
  }));
  const targets = choose("target", TARGETS, values.targets);
  if (!scenarios.some((scenario) => targets.some((target) => takesPart(target, scenario)))) {
    throw new Error(`None of these targets (${ids(targets)}) takes part in these scenarios (${ids(scenarios)}).`);
  }
  const pace = values.quick ? QUICK : FULL;
  return {
    scenarios,
    targets,
    eras:
      values.era === undefined
        ? undefined
        : choose(
            "era",
            ERAS.map((id) => ({ id })),
            values.era,
          ).map(({ id }) => id),
    pace: {
      ...pace,
      warmUpMs: count("warm-up", values["warm-up"]) ?? pace.warmUpMs,
      roundMs: count("round", values.round) ?? pace.roundMs,
    },
    json: values.json,
    help: values.help,
    // npm runs scripts in the checkout's root, and keeps the user's own folder in INIT_CWD.
    profileFolder: values.profile && resolve(process.env.INIT_CWD ?? ".", values.profile),
  };
}

function count(flag: string, text: string | undefined): number | undefined {
  if (text !== undefined && !/^[1-9]\d*$/.test(text)) throw new Error(`--${flag} takes a whole number above 0.`);
  return text === undefined ? undefined : Number(text);
}

function choose<Row extends { id: string }>(kind: string, table: Row[], list: string | undefined): Row[] {
  if (list === undefined) return table;
  const wanted = list.split(",").map((id) => id.trim());
  const unknown = wanted.find((id) => !table.some((row) => row.id === id));
  if (unknown !== undefined) throw new Error(`There is no ${kind} "${unknown}".`);
  return table.filter((row) => wanted.includes(row.id));
}

function ids(table: { id: string }[]): string {
  return table.map(({ id }) => id).join(", ");
}
