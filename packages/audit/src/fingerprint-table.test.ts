import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defaultLimits, silentLogger } from "@postern/core";
import { openSqliteStore } from "@postern/store";
import { expect, onTestFinished, test } from "vitest";
import { AuditLog } from "./audit-log.js";
import { AUDIT_SCHEMA } from "./event-table.js";

test("a log from before fingerprints opens whole, and keeps them for as long as their events", async () => {
  const folder = mkdtempSync(join(tmpdir(), "postern-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const earlier = openSqliteStore(join(folder, "postern.db"));
  const db = await earlier.tables({ ...AUDIT_SCHEMA, migrations: AUDIT_SCHEMA.migrations.slice(0, 3) });
  const event = { category: "tool_call", name: "old", status: "ok" };
  await db
    .insertInto("audit_events")
    .values({ ...event, at: Date.now(), source: "mcp" })
    .execute();
  await earlier.close();

  const store = openSqliteStore(join(folder, "postern.db"));
  const limits = defaultLimits();
  const log = await AuditLog.open({ store, limits, logger: silentLogger });
  const digests = Array.from({ length: 1200 }, (_, at) => `digest-${at}`);
  log.fingerprints.add([...digests, digests[0]]);
  await log.record({ ...event, name: "new", principal: undefined, via: "mcp" });
  expect((await log.events({ limit: 10 })).map(({ name }) => name)).toEqual(["new", "old"]);
  await log.prune();
  expect(await log.fingerprints.among(["other", ...digests])).toEqual(new Set(digests));
  await log.prune(Date.now() + limits.audit_retention + 1000);
  expect(await log.fingerprints.among(digests)).toEqual(new Set());
  await log.close();
  await store.close();
});
