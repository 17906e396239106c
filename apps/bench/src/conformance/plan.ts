import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Options } from "./options.js";
import type { Suite } from "./suite.js";

/** One run of the suite. */
export interface Plan {
  revision: string;
  flags: string[];
  /** Known before the run, so that a scenario which leaves no result counts as failed. */
  scored: string[];
}

interface Requirements {
  scored: string[];
  unscored: string[];
}

// The files are frozen and the suite is pinned, so two patterns can stand in for a YAML parser.
async function readRequirements(suite: Suite, revision: string): Promise<Requirements> {
  const yaml = await readFile(join(suite.folder, "requirements", `${revision}.yaml`), "utf8");
  return {
    scored: /^server:\n((?: +- .+\n)+)/m.exec(yaml)?.[1]?.match(/(?<=- )\S+/g) ?? [],
    unscored: yaml.match(/(?<=- scenario: )\S+(?=\n +leg: server\n)/g) ?? [],
  };
}

export async function planRuns(suite: Suite, { revisions, scenario }: Options): Promise<Plan[]> {
  const plans: Plan[] = [];
  for (const revision of revisions) {
    const { scored, unscored } = await readRequirements(suite, revision);
    if (scenario === undefined) {
      plans.push({ revision, scored, flags: ["--requirements", revision] });
    } else if (scored.includes(scenario) || unscored.includes(scenario)) {
      // The suite refuses --scenario beside --requirements; these flags run it as --requirements would.
      const flags = ["--scenario", scenario, "--spec-version", revision, "--force"];
      plans.push({ revision, scored: [scenario], flags });
    }
  }
  if (plans.length === 0) {
    const folder = join(suite.folder, "requirements");
    throw new Error(`There is no server scenario "${scenario}" in ${revisions.join(" or ")}. See ${folder}.`);
  }
  return plans;
}
