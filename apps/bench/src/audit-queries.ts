// Times the audit log's queries on a large log, and how long each keeps the event loop from serving calls.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { AuditLog } from "@postern/audit";
import { defaultLimits, isoTime, silentLogger } from "@postern/core";
import { createGateway, type Gateway, type InputOf } from "@postern/server";
import { openSqliteStore, type Store } from "@postern/store";
import { report, reportMedian, timed } from "./harness/timing.js";

const { values } = parseArgs({ options: { rows: { type: "string", default: "1000000" } } });
const ROWS = Number(values.rows);
const DAY = 86_400_000;
const [PAGE_GOAL_MS, SUMMARY_GOAL_MS] = [20, 100];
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
function rowOf(id: number, at: number): unknown[] {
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
  const query = id === Math.ceil(ROWS / 10) ? "TICKET-4711" : `${word()} ${word()} ${word()}`;
  const input = JSON.stringify({ query, path: `/srv/${word()}/${hex()}.json`, request: hex() + hex(), limit: 20 });
  const detail = status === "error" ? `The upstream did not find the ${word()} ${hex()}.` : null;
  const [source, duration] = [random() < 0.9 ? "mcp" : "rest", Math.exp(3 * (random() + random()))];
  return [id, at, category, name, server, `id-${actor}`, actor, source, status, duration, detail, input];
}

async function fill(store: Store, start: number, span: number): Promise<void> {
  const options = { store, limits: defaultLimits(), logger: silentLogger };
  await (await AuditLog.open(options)).close();
  for (let first = 1; first <= ROWS; first += 10_000) {
    const ids = Array.from({ length: Math.min(10_000, ROWS - first + 1) }, (_, at) => first + at);
    await store.append(
      ids.map((id) => ({ sql: INSERT, parameters: rowOf(id, start + Math.floor((span * id) / ROWS)) })),
    );
  }
  const log = await AuditLog.open(options);
  const { ms, stall } = await timed(() => log.summarise());
  report("indexing it all, in the background", ms, stall);
  await log.close();
}

async function measure({ run }: Gateway, start: number, span: number): Promise<void> {
  const deep = { since: isoTime(start + span / 10), until: isoTime(start + span / 5) };
  const pages: Record<string, InputOf<"audit.events">> = {
    "no filter": {},
    "a common value": { status: "error" },
    "two common values": { actor: "key7", status: "denied" },
    "a rare value": { actor: "seldom" },
    "an absent value": { server: "absent" },
    "a deep time range": { ...deep, status: "error" },
    "common text": { search: "quarterly review" },
    "text in one old row": { search: "ticket-4711" },
    "text in one row in 10,000": { search: "seldom" },
    "absent text": { search: "kubernetes" },
    "an absent id": { search: "5f3a9c1e7b20" },
    "absent text of five letters": { search: "redis" },
    "absent text of three letters": { search: "k8s" },
  };
  const queries: [string, () => Promise<unknown>, number?][] = [
    ...Object.entries(pages).map(([name, filter]): (typeof queries)[number] => [
      `a page: ${name}`,
      () => run("audit.events", filter),
      PAGE_GOAL_MS,
    ]),
    ["a day's summary", () => run("audit.summary", { since: "24h" }), SUMMARY_GOAL_MS],
    ["a day's telemetry", () => run("audit.telemetry", { since: "24h" })],
  ];
  for (const query of queries) await reportMedian(...query);
}

for (const days of [90, 1]) {
  console.log(`${ROWS.toLocaleString("en")} events in ${days === 1 ? "one day" : `${days} days`} (medians of five)`);
  const home = mkdtempSync(join(tmpdir(), "postern-bench-"));
  const [start, span] = [Date.now() - days * DAY, days * DAY];
  try {
    const store = openSqliteStore(join(home, "postern.db"));
    await fill(store, start, span).finally(() => store.close());
    const gateway = await createGateway({ home, config: { limits: { audit_retention: "100d" } } });
    await measure(gateway, start, span).finally(() => gateway.close());
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
