import { AuditLog, auditLimits } from "@postern/audit";
import { defaultLimits, silentLogger } from "@postern/core";
import type { Store } from "@postern/store";
import { report, timed } from "./timing.js";

const INSERT = `insert into audit_events (id, at, category, name, server, actor_id, actor, source, status, duration_ms,
  detail, arguments) values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;
const WORDS = "invoice release customer deploy backlog incident roadmap migration quarterly review".split(" ");

let seed = 1;
function random(): number {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}
/** A few are picked often, and most seldom. */
const skewed = (choices: number): number => Math.floor(choices * random() ** 3);
const word = (): string | undefined => WORDS[skewed(WORDS.length)];
const hex = (): string => Math.floor(random() * 2 ** 31).toString(16);

/** 40 keys call 240 tools of 12 servers. One more key makes one call in 10,000, and one call names a ticket. */
function rowOf(id: number, at: number, rows: number): unknown[] {
  const [kind, outcome] = [random(), random()];
  const server = `server${skewed(12)}`;
  const actor = random() < 0.0001 ? "seldom" : `key${skewed(40)}`;
  const [category, name] =
    kind < 0.96
      ? ["tool_call", `mcp__${server}__tool_${skewed(20)}`]
      : kind < 0.99
        ? ["resource", `file:///docs/${word()}/${hex()}.md`]
        : ["admin", "skills.update"];
  const status = outcome < 0.95 ? "ok" : outcome < 0.99 ? "error" : "denied";
  const query = id === Math.ceil(rows / 10) ? "TICKET-4711" : `${word()} ${word()} ${word()}`;
  const input = JSON.stringify({ query, path: `/srv/${word()}/${hex()}.json`, request: hex() + hex(), limit: 20 });
  const detail = status === "error" ? `The upstream did not find the ${word()} ${hex()}.` : null;
  const [source, duration] = [random() < 0.9 ? "mcp" : "rest", Math.exp(3 * (random() + random()))];
  return [id, at, category, name, server, `id-${actor}`, actor, source, status, duration, detail, input];
}

/** Writes so many events, evenly over `span` milliseconds, and indexes them. */
export async function fillAuditLog(store: Store, rows: number, start: number, span: number): Promise<void> {
  const options = { store, limits: defaultLimits(auditLimits), logger: silentLogger };
  await (await AuditLog.open(options)).close();
  for (let first = 1; first <= rows; first += 10_000) {
    const ids = Array.from({ length: Math.min(10_000, rows - first + 1) }, (_, at) => first + at);
    await store.append(
      ids.map((id) => ({ sql: INSERT, parameters: rowOf(id, start + Math.floor((span * id) / rows), rows) })),
    );
  }
  const log = await AuditLog.open(options);
  const { ms, stall } = await timed(() => log.summarise());
  report("indexing it all, in the background", ms, stall);
  await log.close();
}
