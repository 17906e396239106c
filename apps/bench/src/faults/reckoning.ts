// Compares what callers were told with what the servers ran and what the audit log has.
import type { PosternHome } from "../harness/postern.js";
import type { Run } from "./upstreams.js";

/** The statuses of each call's audit rows, by its text. */
async function readAuditLog({ cli }: PosternHome): Promise<Map<string, string[]>> {
  const rows = new Map<string, string[]>();
  for (let after = 0, more = true; more; ) {
    const query = `audit events --category tool_call --after-id ${after} --limit 10000 --json`;
    const { events, has_more } = JSON.parse(await cli(...query.split(" ")));
    for (const { name, status, arguments: input } of events) {
      const text = name.startsWith("mcp__") && /(read|write) \d+ by \w+/.exec(input)?.[0];
      if (text) rows.set(text, [...(rows.get(text) ?? []), status]);
    }
    [after, more] = [events.at(-1)?.id ?? after, has_more];
  }
  return rows;
}

export async function reckon(home: PosternHome, answered: Set<string>, runs: Run[]): Promise<string[]> {
  const audited = await readAuditLog(home);
  const faults: string[] = [];
  const ran = new Set<string>();
  const owners = new Map<string, string | undefined>();
  for (const { server, instance, text } of runs) {
    if (ran.has(text)) faults.push(`"${text}" ran twice.`);
    ran.add(text);
    if (!audited.has(text)) faults.push(`"${text}" ran, and has no audit row.`);
    const caller = text.split(" ").at(-1);
    if (!owners.has(instance)) owners.set(instance, caller);
    if (server !== "shared" && owners.get(instance) !== caller)
      faults.push(`"${text}" ran in ${owners.get(instance)}'s process of the ${server} server.`);
  }
  for (const text of answered) {
    const statuses = audited.get(text) ?? [];
    if (statuses.join() !== "ok") faults.push(`"${text}" was answered, and its audit rows are [${statuses}].`);
    if (text.startsWith("write") && !ran.has(text)) faults.push(`"${text}" was answered, and never ran.`);
  }
  return faults;
}
