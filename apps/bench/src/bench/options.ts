import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { SCENARIOS, type Scenario } from "./scenarios.js";
import { TARGETS, type Target } from "./targets.js";

export interface Pace {
  /** Cuts short the warm-up of a target that is slow to make its stage's count of calls. */
  warmUpMs: number;
  rounds: number;
  roundMs: number;
  /** Whether every target gets warm enough for its figures to decide a goal. */
  conclusive: boolean;
}

export interface Options {
  scenarios: Scenario[];
  targets: Target[];
  pace: Pace;
  json: boolean;
  help: boolean;
  profileFolder: string | undefined;
}

const FULL: Pace = { warmUpMs: 5000, rounds: 5, roundMs: 350, conclusive: true };
const QUICK: Pace = { warmUpMs: 700, rounds: 3, roundMs: 120, conclusive: false };

export const USAGE = `Usage: npm run bench -- [flags]

  --only ID,…      scenarios: ${ids(SCENARIOS)}
  --targets ID,…   targets: ${ids(TARGETS)}
  --quick          short rounds after a short warm-up: rough figures and no verdicts
  --json           print the figures as JSON
  --profile DIR    write CPU profiles of Postern to DIR, which slows it`;

export function parseOptions(args: string[]): Options {
  const { values } = parseArgs({
    args,
    options: {
      only: { type: "string" },
      targets: { type: "string" },
      quick: { type: "boolean", default: false },
      json: { type: "boolean", default: false },
      profile: { type: "string" },
      help: { type: "boolean", default: false },
    },
  });
  const scenarios = choose("scenario", SCENARIOS, values.only);
  const targets = choose("target", TARGETS, values.targets);
  if (!scenarios.some(({ stage }) => targets.some(({ transports }) => transports.includes(stage.transport)))) {
    throw new Error(`None of these targets (${ids(targets)}) takes part in these scenarios (${ids(scenarios)}).`);
  }
  return {
    scenarios,
    targets,
    pace: values.quick ? QUICK : FULL,
    json: values.json,
    help: values.help,
    // npm runs scripts in the checkout's root, and keeps the user's own folder in INIT_CWD.
    profileFolder: values.profile && resolve(process.env.INIT_CWD ?? ".", values.profile),
  };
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
