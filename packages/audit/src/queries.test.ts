import { hash } from "node:crypto";
import { defaultLimits, matcherFor, slotsOf } from "@postern/core";
import { openPostgresStore, openSqliteStore } from "@postern/store";
import { storeFixtures } from "@postern/testkit/stores";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { AuditLog } from "./audit-log.js";
import { BLOCK_SIZE } from "./event-table.js";
import { rangesWith } from "./text-filter.js";

const { emptyStore } = storeFixtures({ openSqliteStore, openPostgresStore });

const RETENTION = 1_000_000;

async function openLog() {
  const store = await emptyStore();
  const clock = { now: 0 };
  const realNow = Date.now;
  Date.now = () => clock.now;
  const complain = vi.fn();
  const options = {
    store,
    limits: { ...defaultLimits(), audit_retention: RETENTION },
    logger: { warn: complain, error: complain },
  };
  const world = {
    clock,
    reader: store.reader(),
    log: await AuditLog.open(options),
    async restart() {
      await world.log.close();
      world.log = await AuditLog.open(options);
    },
    summarised: async () =>
      (await store.reader().selectFrom("audit_blocks").select("block").orderBy("block").execute()).map(
        ({ block }) => block,
      ),
  };
  onTestFinished(async () => {
    Date.now = realNow;
    await world.log.close();
    expect(complain).not.toHaveBeenCalled();
  });
  return world;
}

const entryOf = ({ actor, person, source, ...row }) => ({
  ...row,
  principal: actor && { id: actor, name: actor, user: person },
  via: source,
});

/** Values that are everywhere, here and there, in one block only, and nowhere. */
const rowOf = (id) => ({
  category: id % 40 === 0 ? "admin" : "tool_call",
  name: id % 2999 === 0 ? "100%_rare" : `tool${id % 23}`,
  server: id > 9000 && id < 9100 ? "brief" : id % 2 ? "usual" : undefined,
  actor: id % 7 ? `key${id % 3}` : undefined,
  person: id % 7 && id % 97 === 0 ? "ann" : id % 7 && id % 2 ? "bob" : undefined,
  source: id % 19 === 0 ? "cli" : id < 5000 ? "rest" : "mcp",
  status: id % 31 === 0 ? "denied" : id % 11 === 0 ? "error" : "ok",
  durationMs: id % 4,
});

const some = (...values) => fc.option(fc.subarray(values, { minLength: 1, maxLength: 2 }), { freq: 2, nil: undefined });
const seldom = (arbitrary) => fc.oneof(fc.constant(undefined), fc.constant(undefined), arbitrary);
const edge = fc.oneof(
  fc.nat(3.5 * BLOCK_SIZE),
  fc.constantFrom(...[1, 2, 3].flatMap((n) => [n * BLOCK_SIZE - 1, n * BLOCK_SIZE])),
);
const filters = fc.record({
  category: seldom(some("admin", "tool_call")),
  name: seldom(some("tool1", "tool2", "100%_rare", "absent", "tool1*", "*%_*", "t_ol*", "T*")),
  server: seldom(some("brief", "usual")),
  actor: seldom(some("key0", "key1", "*2")),
  person: seldom(some("ann", "cy")),
  actorsOfPerson: seldom(fc.constant([{ id: "key2", name: "key2" }])),
  status: some("ok", "error", "denied", "unknown", "cancelled"),
  source: seldom(some("cli", "rest", "mcp")),
  exclude_source: seldom(some("cli", "rest", "mcp")),
  search: seldom(fc.constantFrom("TOOL2", "%_", "_", "0%_RARE", "tool17", "absent")),
  since: seldom(edge),
  until: seldom(edge),
  after_id: seldom(edge),
  offset: seldom(fc.constantFrom(1, 7, 300, 9000)),
  limit: fc.constantFrom(1, 30, 400),
});

function matching(rows, { since = 0, until = Infinity, after_id = 0, search = "", exclude_source = [], ...filter }) {
  const columns = ["category", "name", "server", "actor", "status", "source"].filter((column) => filter[column]);
  const matchers = Object.fromEntries(columns.map((column) => [column, matcherFor(filter[column])]));
  return rows.filter(
    (row) =>
      columns.every((column) => row[column] && matchers[column](row[column])) &&
      (!filter.person ||
        (row.person ? filter.person.includes(row.person) : filter.actorsOfPerson && row.actor === "key2")) &&
      row.at >= since &&
      row.at < until &&
      row.id > after_id &&
      !exclude_source.includes(row.source) &&
      row.name.includes(search.toLowerCase()),
  );
}

async function expectAnswersOf(log, rows, seed) {
  const property = fc.asyncProperty(filters, async (filter) => {
    const { since, until, exclude_source, offset = 0, limit } = filter;
    const ids = matching(rows, filter).map(({ id }) => id);
    if (filter.after_id === undefined) ids.reverse();
    expect((await log.events(filter)).map(({ id }) => id)).toEqual(ids.slice(offset, offset + limit));
    const { after_id, ...unpaged } = filter;
    for (const counted of [unpaged, { name: filter.name, source: filter.source, since, until, exclude_source }]) {
      const [{ total, exact }, { length }] = [await log.total(counted), matching(rows, counted)];
      expect(exact ? total === length : total >= 20_000 && total <= length, `${total} of ${length}`).toBe(true);
    }
    const counts = { category: {}, status: {}, source: {} };
    for (const row of matching(rows, { since, until, exclude_source }))
      for (const column in counts) counts[column][row[column]] = (counts[column][row[column]] ?? 0) + 1;
    expect(await log.counts({ since, until, exclude_source })).toEqual(counts);
  });
  await fc.assert(property, { seed, numRuns: 20, endOnFailure: true });
  const period = { since: BLOCK_SIZE - 1000, until: BLOCK_SIZE + 3000 };
  const calls = matching(rows, { ...period, category: ["tool_call"] });
  expect((await log.telemetry(period)).total).toMatchObject({
    calls: calls.length,
    failures: matching(calls, { status: ["error"] }).length,
  });
}

test("queries answer alike with and without summaries, through late outcomes and pruning", async () => {
  const { log, clock, summarised } = await openLog();
  // The clock is set back once, so that blocks overlap in time.
  let rows = Array.from({ length: 3 * BLOCK_SIZE + 500 }, (_, at) => ({
    id: at + 1,
    at: at > 17_000 ? at - 1500 : at + 1,
    ...rowOf(at + 1),
  }));
  const late = Object.assign(rows[BLOCK_SIZE + 5], { status: "unknown", durationMs: undefined });
  await Promise.all(
    rows.map((row) => {
      clock.now = row.at;
      return row === late ? log.open(entryOf(row)) : log.record(entryOf(row));
    }),
  );
  await expectAnswersOf(log, rows, 1);

  // Some blocks lie within one slot, some across two, and some partly outside the period.
  const telemetry = () =>
    Promise.all(
      [{ since: 0, until: 40_000, slots: 2 }, { since: 5, until: 24_000, slots: 7 }, {}].map((period) =>
        log.telemetry(period, slotsOf(period)),
      ),
    );
  const fromEvents = await telemetry();
  await log.summarise();
  expect(await summarised()).toEqual([0, 2]);
  expect(await telemetry()).toEqual(fromEvents);
  await expectAnswersOf(log, rows, 1);

  await log.record(entryOf(Object.assign(late, { status: "cancelled" })), late.id);
  await log.summarise();
  expect(await summarised()).toEqual([0, 1, 2]);
  expect(await log.events({ status: ["cancelled"], limit: 9 })).toMatchObject([{ id: late.id }]);
  await expectAnswersOf(log, rows, 2);

  const cutoff = BLOCK_SIZE + 1000;
  rows = rows.filter(({ at }) => at >= cutoff);
  await Promise.all([log.prune(cutoff + RETENTION).then(() => log.summarise()), log.summarise()]);
  expect(await summarised()).toEqual([1, 2]);
  await expectAnswersOf(log, rows, 3);
});

test("an event is found though the newest before it were pruned from a summarised block", async () => {
  const world = await openLog();
  const record = (name, at) => {
    world.clock.now = at;
    return world.log.record(entryOf({ ...rowOf(1), name }));
  };
  await Promise.all([record("ahead of its time", 100), ...Array.from({ length: BLOCK_SIZE }, () => record("old", 1))]);
  await world.log.prune(RETENTION + 50);
  await world.log.summarise();
  await world.restart();
  await record("new", 200);
  expect(await world.log.events({ name: ["new"], limit: 9 })).toHaveLength(1);
});

test("telemetry counts outcomes by tool, server and key, with percentiles within 5%", async () => {
  const { log } = await openLog();
  const call = { category: "tool_call", name: "slow", server: "s", actor: "ada", source: "mcp", status: "ok" };
  const rows = [
    ...Array.from({ length: 100 }, (_, at) => ({ ...call, durationMs: at + 1, status: at < 10 ? "error" : "ok" })),
    ...["denied", "held"].map((status) => ({
      ...call,
      name: "barred",
      server: undefined,
      actor: "bob",
      status,
      durationMs: 900,
    })),
    { ...call, category: "admin", durationMs: 900 },
  ];
  await Promise.all(rows.map((row) => log.record(entryOf(row))));
  const near = (ms) => expect.toSatisfy((given) => Math.abs(given / ms - 1) < 0.05);
  const unsized = { results: 0, result_bytes: 0, mean_result_bytes: null, max_result_bytes: null };
  const ran = {
    ...unsized,
    calls: 100,
    failures: 10,
    denials: 0,
    p50_ms: near(50),
    p95_ms: near(95),
    p99_ms: near(99),
  };
  const barred = { ...unsized, calls: 2, failures: 0, denials: 2, p50_ms: null, p95_ms: null, p99_ms: null };
  expect(await log.telemetry({})).toEqual({
    has_more: { by_tool: false, by_server: false, by_key: false },
    total: { ...ran, calls: 102, denials: 2 },
    by_tool: [
      { name: "slow", ...ran },
      { name: "barred", ...barred },
    ],
    by_server: [{ name: "s", ...ran }],
    by_key: [
      { name: "ada", ...ran },
      { name: "bob", ...barred },
    ],
  });
});

test("a search finds text in any column, at any place in a summarised block, in any case and script", async () => {
  const { log } = await openLog();
  const columns = ["name", "actor", "detail", "arguments"];
  const tagOf = (id) => `${["Ticket", "Zürich", "東京😀"][id % 3]}-${(id * 7919).toString(36)}!`;
  const ids = Array.from({ length: 2 * BLOCK_SIZE + 9 }, (_, at) => at + 1);
  const tagged = (id) => ({ ...rowOf(id), [columns[id % 4]]: JSON.stringify(tagOf(id)) });
  await Promise.all(ids.map((id) => log.record(entryOf(tagged(id)))));
  await log.summarise();
  const found = async (search, more) => (await log.events({ search, limit: 3, ...more })).map(({ id }) => id);
  const edges = [1, 170, 171, 172, 8036, 8037, 8191, 8192, 8193, 16_383, 16_384];
  for (const id of [...edges, ...ids.filter((id) => id % 211 === 0)])
    expect(await found(tagOf(id).replace(/[a-z]/g, (letter) => letter.toUpperCase()))).toEqual([id]);
  const several = ids.filter((id) => tagOf(id).includes("zz!"));
  expect(several.length).toBeGreaterThan(10);
  expect(await found("zz!", { offset: 5 })).toEqual(several.toReversed().slice(5, 8));
  expect(await found("zz!", { after_id: several[4] })).toEqual(several.slice(5, 8));
  expect(await found("Ticket-none")).toEqual([]);
});

test("the text filter rules out nearly every part that lacks the text", async () => {
  const { log, reader } = await openLog();
  const idOf = (at) => hash("sha1", String(at)).slice(0, 16);
  await Promise.all(
    Array.from({ length: BLOCK_SIZE }, (_, at) =>
      log.record(entryOf({ ...rowOf(at), arguments: `{"path":"/srv/files/report.json","request":"${idOf(at)}"}` })),
    ),
  );
  await log.summarise();
  expect((await rangesWith(reader, idOf(200), [0])).get(0)).toEqual([[171, 342]]);
  expect((await rangesWith(reader, idOf(-1), [0])).get(0)).toEqual([]);
});
