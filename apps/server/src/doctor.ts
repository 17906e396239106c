import { statfsSync, statSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { messageOf, OPERATOR, type Principal } from "@postern/core";
import { z } from "zod";
import type { Services } from "./services.js";

export const findingView = z.object({
  check: z.string(),
  status: z.enum(["ok", "warning", "error"]),
  detail: z.string(),
});

type Finding = z.output<typeof findingView>;

const GIB = 2 ** 30;
const WEEK_MS = 7 * 86_400_000;

/** One line if all is well, and else one for each fault. */
function findings(
  check: string,
  status: Finding["status"],
  faults: (string | false | undefined)[],
  well: string,
): Finding[] {
  const found = faults.flatMap((detail) => (detail ? [{ check, status, detail }] : []));
  return found.length > 0 ? found : [{ check, status: "ok", detail: well }];
}

/** That the configuration, the secret key and the database open is known already, or this could not have been asked. */
export async function examine(services: Services): Promise<Finding[]> {
  // The CLI loads this module with the operation table, which must bring in no database driver.
  const { damageOf } = await import("./damage.js");
  const damage = await damageOf(services).catch(messageOf);
  const fault = damage && `It is damaged: ${damage}. Restore a backup into a new home, with: postern restore`;
  const database = findings("database", "error", [fault], "No damage was found.");
  try {
    return [...database, ...(await examineParts(services))];
  } catch (error) {
    // The other checks read the database too.
    if (damage) return database;
    throw error;
  }
}

async function examineParts({
  home,
  config,
  upstreams,
  registry,
  approvals,
  keys,
  skills,
  agents,
  audit,
  replicas,
  boundTo,
}: Services): Promise<Finding[]> {
  const { bavail, bsize } = statfsSync(home.root);
  const free = `${((bavail * bsize) / GIB).toFixed(1)} GiB are free`;
  const exposed = [home.database, home.secretKey].filter(
    (file) => (statSync(file, { throwIfNoEntry: false })?.mode ?? 0) & 0o077,
  );
  const { listen, external_url } = config.api;
  const isLocal = /^(?:127\.|localhost$|::1$)/.test(boundTo ?? listen.host);
  const servers = upstreams.list().map(({ upstream }) => upstream);
  const live = keys.list().filter(({ row }) => keys.isLive(row.id));
  const tools = upstreams.started ? (await registry.everything.currentView(OPERATOR)).tools : undefined;
  const reports = await Promise.all(
    servers.map(async ({ id }) => (await registry.report(id)).problems.map((problem) => `${id}: ${problem}`)),
  );
  const skillProblems = await Promise.all(
    agents.roster.list({}).map(async ({ name }) => (await skills.list(name)).problems),
  );
  const others = await replicas.compare();
  const grantsOf = ({ tools, roles, scopes }: Principal): string => JSON.stringify([tools, roles, scopes]);
  const granted = tools ? live.map(({ principal }) => principal).filter(({ tools }) => tools.length > 0) : [];
  // Many keys have the same grants, and each set of grants takes a pass over the catalogue.
  const barren = new Set<string>();
  for (const [grants, principal] of new Map(granted.map((each) => [grantsOf(each), each]))) {
    await nextTurn();
    if (registry.everything.view(principal).tools.length === 0) barren.add(grants);
  }
  const toolless = granted.filter((principal) => barren.has(grantsOf(principal))).map(({ name }) => name);

  return [
    ...findings(
      "gateway",
      "warning",
      [
        !upstreams.started && "It is not running, so servers and grants were not checked.",
        approvals.stop.current && "The emergency stop is on. End it with: postern resume",
      ],
      "It is running.",
    ),
    ...findings(
      "audit log",
      "error",
      [!(await audit.isWritable()) && "It can't be written, so calls are refused."],
      "No write is failing.",
    ),
    ...(others ? findings("replicas", "warning", others.differences, `${others.count} more on this database.`) : []),
    ...findings("disk", "warning", [bavail * bsize < GIB && `Only ${free}.`], `${free}.`),
    ...findings(
      "home",
      "error",
      exposed.map((file) => `Others can read ${file}. Run: chmod 600 ${file}`),
      "Its secrets are private.",
    ),
    ...findings(
      "address",
      "warning",
      [
        !isLocal &&
          !external_url?.startsWith("https:") &&
          "It is served beyond loopback with no https external_url, so keys may travel in the clear.",
      ],
      external_url ?? "Loopback only.",
    ),
    ...findings(
      "servers",
      "error",
      servers.map(({ id, status }) => status.error && `${id}: ${status.error}`),
      `${servers.length} configured.`,
    ),
    ...findings("tools", "warning", reports.flat(), tools ? `${tools.length} on offer.` : "Not checked."),
    ...findings(
      "keys",
      "warning",
      [
        ...live.map(
          ({ row }) =>
            row.expires_at !== null && row.expires_at < Date.now() + WEEK_MS && `"${row.name}" expires within a week.`,
        ),
        ...toolless.map((name) => `The grants of "${name}" match no tool.`),
      ],
      `${live.length} in force.`,
    ),
    ...findings("skills", "warning", [...new Set(skillProblems.flat())], "All can be read."),
  ];
}
