import { textOf } from "@postern/testkit/clients";
import { lacksPostgres } from "@postern/testkit/postgres";
import { HELLO, rawClient, requestOf } from "@postern/testkit/raw-client";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { heldTool } from "../support/held-tool.js";
import { sessionAt, startReplicas } from "../support/replicas.js";

const statusOf = async (client) => (await client.request("ping")).status;

test("at a key's limit the least recently used idle session makes room, and one in use never does", async () => {
  const held = heldTool();
  const gateway = await startGateway({ tools: [held.tool], config: { limits: { sessions_per_key: 4 } } });
  const key = await gateway.key();
  const connect = (as = key) => rawClient("legacy", `${gateway.url}/mcp`, as);
  const others = await connect(await gateway.key());
  const [listening, calling, older, newer] = [await connect(), await connect(), await connect(), await connect()];
  await listening.listen();
  const call = calling.call("held");
  const { finish } = await held.begun();
  await statusOf(older);

  const fifth = await connect();
  expect(await Promise.all([newer, older, fifth].map(statusOf))).toEqual([404, 200, 200]);
  for (let count = 0; count < 10; count++) expect(await statusOf(await connect())).toBe(200);
  for (let count = 0; count < 2; count++) await (await connect()).listen();
  const { status, error } = await listening.http(requestOf("legacy", 1, "initialize", HELLO));
  expect([status, error.message]).toEqual([429, expect.stringContaining("4 sessions and streams in use")]);
  finish("done");
  expect(textOf((await call).result)).toBe("done");
  expect(await Promise.all([listening, others].map(statusOf))).toEqual([200, 200]);
});

test.skipIf(lacksPostgres)("a session that makes room ends on all replicas, unless another is serving it", async () => {
  const { a, b } = await startReplicas({ limits: { sessions_per_key: 2 } });
  const key = await a.key();
  const [moved, left] = [await sessionAt(a, key), await sessionAt(a, key)];
  await moved.at(b).listen();
  for (let count = 0; count < 2; count++) expect(await statusOf((await sessionAt(a, key)).at(a))).toBe(200);
  expect([await statusOf(left.at(a)), await statusOf(left.at(b))]).toEqual([404, 404]);
  expect([await statusOf(moved.at(b)), await statusOf(moved.at(a))]).toEqual([200, 200]);
});
