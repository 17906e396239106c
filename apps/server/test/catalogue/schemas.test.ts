import { ERAS, textOf } from "@postern/testkit/clients";
import { serveHttp } from "@postern/testkit/loopback";
import { rawClientOf } from "@postern/testkit/raw-client";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";

const DRAFT_7 = { $schema: "http://json-schema.org/draft-07/schema#" };
const DRAFT_2020 = { $schema: "https://json-schema.org/draft/2020-12/schema" };
const STRING = { type: "string" };
const holding = (value, more = {}) => ({ type: "object", properties: { value }, ...more });
const nest = (depth, wrap, core) => (depth === 0 ? core : wrap(nest(depth - 1, wrap, core)));
const deep = (core) => nest(11, (value) => ({ value }), core);

/** A schema, a `value` that it accepts, and one that it refuses. */
const SCHEMAS = {
  definitions: [holding({ $ref: "#/definitions/id" }, { ...DRAFT_7, definitions: { id: STRING } }), "a", 1],
  defs: [holding({ $ref: "#/$defs/id", maxLength: 1 }, { ...DRAFT_2020, $defs: { id: STRING } }), "a", "ab"],
  beside_ref: [
    holding({ $ref: "#/definitions/id", maxLength: 1 }, { ...DRAFT_7, definitions: { id: STRING } }),
    "ab",
    1,
  ],
  old_tuple: [holding({ items: [STRING], additionalItems: false }, DRAFT_7), ["a"], ["a", "b"]],
  new_tuple: [holding({ prefixItems: [STRING], items: false }, DRAFT_2020), ["a"], ["a", "b"]],
  unmarked_tuple: [holding({ items: [STRING, { type: "number" }] }), ["a", 1], [1, "a"]],
  formats: [holding({ ...STRING, format: "email", "x-order": 1, id: "value", example: 3 }), "no address", 1],
  defaults: [{ type: "object", properties: { value: { type: "integer" }, other: { default: 1 } } }, 2, "2"],
  required_default: [
    { type: "object", properties: { value: STRING, scale: { default: "css" } }, required: ["scale"] },
    "a",
    1,
  ],
  nullable: [holding({ ...STRING, nullable: true }), null, 1],
  recursive: [holding({ anyOf: [STRING, { $ref: "#" }] }), { value: { value: "a" } }, { value: 1 }],
  deep: [nest(12, holding, STRING), deep("a"), deep(1)],
  same_id_1: [holding(STRING, { $id: "urn:example:args" }), "a", 1],
  same_id_2: [holding({ type: "number" }, { $id: "urn:example:args" }), 1, "a"],
  foreign_pattern: [holding({ pattern: "^[a-z\\_\\-]+\\:$" }), "a_b:", "A"],
  cents: [holding({ multipleOf: 0.01 }), 1234567890.11, 0.015],
  unique: [
    holding({ uniqueItems: true }),
    [{ a: 1 }, { a: "1" }],
    [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
    ],
  ],
};

async function serving(schemas) {
  const tools = Object.entries(schemas).map(([name, inputSchema]) => tool(name, { inputSchema }));
  const upstream = await rawUpstream({ tools });
  const config = { disabled_tools: ["app_version"], tools: { up: { ...upstream.settings, prefix: "" } } };
  return { upstream, gateway: await startGateway({ config }) };
}

test("schemas are listed unchanged and validated in their own dialect, and arguments are not altered", async () => {
  const cases = Object.entries(SCHEMAS);
  const { upstream, gateway } = await serving(Object.fromEntries(cases.map(([name, [schema]]) => [name, schema])));
  for (const era of ERAS) {
    expect((await (await rawClientOf(gateway, era)).request("tools/list")).text).toContain(
      JSON.stringify(upstream.tools),
    );
  }
  const client = await rawClientOf(gateway);
  for (const [name, [, good, bad]] of cases) {
    expect.soft(textOf((await client.call(name, { value: good })).result)).toBe(name);
    const { result } = await client.call(name, { value: bad });
    expect.soft([result.isError, textOf(result)]).toEqual([true, expect.stringContaining(`for ${name}: value`)]);
  }
  expect(upstream.calls().map(({ params }) => params.arguments)).toEqual(cases.map(([, [, value]]) => ({ value })));
  expect((await gateway.run("servers.show", { id: "up" })).problems).toEqual([]);
});

test("a schema that can't be used is left to the upstream, with the reason in its status", async () => {
  const remote = await serveHttp((_, response) => response.end("{}"));
  const { upstream, gateway } = await serving({
    dialect: holding(STRING, { $schema: "http://json-schema.org/draft-04/schema#" }),
    keyword: holding({ ...STRING, required: true }),
    remote: holding({ $ref: `${remote.url}/schema.json` }),
    endless: holding(STRING, { allOf: [{ $ref: "#" }] }),
  });
  const client = await rawClientOf(gateway);
  for (const { name } of upstream.tools) expect((await client.call(name, { value: 1 })).text).toContain(`"${name}"`);
  expect((await gateway.run("servers.show", { id: "up" })).problems).toEqual(
    [/"dialect".*draft-04/, /"keyword".*required/, /"remote".*schema\.json/, /"endless".*\$ref/].map((reason) =>
      expect.stringMatching(reason),
    ),
  );
  expect(remote.requests).toEqual([]);
});

test("absent arguments are validated as an empty object", async () => {
  const { gateway } = await serving({ needy: holding(STRING, { required: ["value"] }), easy: holding(STRING) });
  const client = await rawClientOf(gateway);
  expect(textOf((await client.request("tools/call", { name: "needy" })).result)).toContain("value: required");
  expect(textOf((await client.request("tools/call", { name: "easy" })).result)).toBe("easy");
});

test("a pattern that backtracks without end fails its own call, and others go on", async () => {
  const { upstream, gateway } = await serving({ risky: holding({ pattern: "^(a+)+$" }) });
  const [one, other] = [await rawClientOf(gateway), await rawClientOf(gateway)];

  // Run on the gateway's thread, this match would outlast the test.
  const runaway = one.call("risky", { value: `${"a".repeat(64)}!` });
  expect(textOf((await other.call("risky", { value: "aaa" })).result)).toBe("risky");
  expect(textOf((await other.call("risky", { value: "aab" })).result)).toContain("must match pattern");
  expect(textOf((await runaway).result)).toContain('the pattern "^(a+)+$" took too long');
  expect(textOf((await one.call("risky", { value: "a" })).result)).toBe("risky");
  expect(upstream.calls()).toHaveLength(2);
});
