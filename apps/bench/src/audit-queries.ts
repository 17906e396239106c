// Times the audit log's queries on a large log, and how long each keeps the event loop from serving calls.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { isoTime } from "@postern/core";
import { createGateway, type Gateway, type InputOf } from "@postern/server";
import { openSqliteStore } from "@postern/store";
import { fillAuditLog } from "./harness/audit-rows.js";
import { reportMedian } from "./harness/timing.js";

const { values } = parseArgs({ options: { rows: { type: "string", default: "1000000" } } });
const ROWS = Number(values.rows);
const DAY = 86_400_000;
const [PAGE_GOAL_MS, SUMMARY_GOAL_MS] = [20, 100];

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
    ...Object.entries(pages).map(([name, filter]): (typeof queries)[number] => [
      `a count: ${name}`,
      () => run("audit.count", filter),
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
    await fillAuditLog(store, ROWS, start, span).finally(() => store.close());
    const gateway = await createGateway({ home, config: { limits: { audit_retention: "100d" } } });
    await measure(gateway, start, span).finally(() => gateway.close());
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
