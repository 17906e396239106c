import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { databaseOf, failing } from "../support/database.js";
import { noting } from "../support/gated.js";
import { startGateway } from "../support/gateway.js";

const READY = "/api/v1/health/ready";
const METRICS = "/api/v1/metrics";
const SAMPLE = /^(([a-z_]+)(?:\{[a-z_]+="(?:[^"\\\n]|\\["\\n])*"(?:,[a-z_]+="(?:[^"\\\n]|\\["\\n])*")*\})?) (\S+)$/;

/** Holds each line to Prometheus's text format, and gives the values by series. */
async function scrape({ url }, key) {
  const response = await fetch(url + METRICS, { headers: { authorization: `Bearer ${key}` } });
  expect(response.headers.get("content-type")).toContain("text/plain; version=0.0.4");
  const lines = (await response.text()).split("\n");
  expect(lines.pop()).toBe("");
  const values = {};
  let family = [];
  for (const line of lines.filter((each) => !each.startsWith("# HELP "))) {
    const [, declared, type] = /^# TYPE (\w+) (counter|gauge|histogram)$/.exec(line) ?? [];
    if (declared)
      family = type === "histogram" ? ["bucket", "sum", "count"].map((end) => `${declared}_${end}`) : [declared];
    else {
      const [, series, name, value] = SAMPLE.exec(line) ?? [];
      expect(family, line).toContain(name);
      expect([values[series], Number.isFinite(+value)], line).toEqual([undefined, true]);
      values[series] = +value;
    }
  }
  return values;
}

test("metrics need a key with costs:read, and count calls under labels that no caller chooses", async () => {
  const up = await rawUpstream({ tools: [tool("t")] });
  const gateway = await startGateway({ config: { tools: { up: up.settings, down: { command: "/no/such/command" } } } });
  const [caller, reader] = [await gateway.key(), await gateway.key({ scopes: ["costs:read"], tools: [] })];
  expect((await gateway.rest(undefined, "GET", METRICS)).status).toBe(401);
  expect((await gateway.rest(caller, "GET", METRICS)).status).toBe(403);
  for (const name of ["mcp__up__t", "mcp__up__t", "mcp__invented__t"])
    await gateway.rest(caller, "POST", "/mcp/tools/call", { name });

  const values = await scrape(gateway, reader);
  expect(values).toMatchObject({
    'postern_events_total{category="tool_call",server="up",status="ok"}': 2,
    'postern_events_total{category="tool_call",server="",status="denied"}': 1,
    'postern_event_duration_seconds_bucket{category="tool_call",server="up",le="+Inf"}': 2,
    'postern_event_duration_seconds_count{category="tool_call",server="up"}': 2,
    'postern_upstream_up{server="up"}': 1,
    'postern_upstream_up{server="down"}': 0,
    postern_emergency_stop: 0,
  });
  expect(Object.keys(values).join()).not.toContain("invented");
});

test("a gateway is ready, without a key, until it begins to shut down", async () => {
  const gateway = await startGateway();
  expect(await gateway.rest(undefined, "GET", READY)).toMatchObject({ status: 200, json: { status: "ready" } });
  const closing = gateway.close();
  const response = await gateway.fetch(new Request(gateway.url + READY));
  expect([response.status, await response.json()]).toEqual([503, { status: "shutting down" }]);
  await closing;
});

test.each(["a call", "a probe"])(
  "while the audit log can't be written calls are refused, until %s finds it well",
  async (finder) => {
    const runs = [];
    const tools = [noting(runs, "look", { effects: "read" }), noting(runs, "save", { effects: "write" })];
    const gateway = await startGateway({ tools });
    const key = await gateway.key({ scopes: ["tools:call", "costs:read"] });
    const call = (name) => gateway.rest(key, "POST", "/mcp/tools/call", { name, arguments: { name } });
    const statusOf = async (path) => (await gateway.rest(undefined, "GET", path)).status;
    const { exec } = await databaseOf(gateway.home);
    const fault = failing("insert", "audit_events", "disk is full");
    await exec(...fault.begin);

    for (const name of ["look", "look", "save"])
      expect(await call(name)).toMatchObject({
        status: 503,
        text: expect.stringMatching(/can't be written: .*disk is full/),
      });
    // The first read ran before the fault was known, and its result was withheld.
    expect(runs.splice(0)).toEqual([{ name: "look" }]);
    expect([await statusOf(READY), await statusOf("/api/v1/health")]).toEqual([503, 200]);
    expect((await scrape(gateway, key)).postern_audit_failing).toBe(1);
    expect(await gateway.run("doctor", {})).toContainEqual(
      expect.objectContaining({ check: "audit log", status: "error" }),
    );
    expect(gateway.logs.filter(({ message }) => message.includes("audit log"))).toHaveLength(1);

    await exec(...fault.end);
    if (finder === "a probe") expect(await statusOf(READY)).toBe(200);
    for (const name of ["look", "save"]) expect((await call(name)).status).toBe(200);
    expect(await statusOf(READY)).toBe(200);
    expect(await gateway.events({ category: "tool_call" })).toMatchObject([
      { name: "look", status: "ok" },
      { name: "save", status: "ok" },
    ]);
  },
);
