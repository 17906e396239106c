import { expect, test } from "vitest";
import { consoleGateway } from "../support/console.js";

test("the events that match a filter are counted, and downloaded as a file that a spreadsheet can't run", async () => {
  const gateway = await consoleGateway();
  await gateway.run("groups.create", { name: "desk" });
  const ada = await gateway.key({ user: "ada", groups: ["desk"] });
  for (const name of ["look", "=1+1"]) await gateway.rest(ada, "POST", "/mcp/tools/call", { name });
  for (let round = 0; round < 7; round++)
    await Promise.all(Array.from({ length: 143 }, () => gateway.run("tools.call", { name: "look" })));
  const authorization = `Bearer ${await gateway.key({ scopes: ["audit:read"] })}`;
  const get = (path) => fetch(`${gateway.url}/api/v1/audit/${path}`, { headers: { authorization } });

  expect(await (await get("count?group=desk")).json()).toEqual({ total: 2, exact: true });
  const csv = await get("download?format=csv&person=ada");
  expect(csv.headers.get("content-disposition")).toMatch(/^attachment; filename="audit-[\d-]+\.csv"$/);
  expect((await csv.text()).split("\r\n").map((line) => line.split(",")[3])).toEqual([
    "name",
    "look",
    "'=1+1",
    undefined,
  ]);
  const lines = (await (await get("download?name=look")).text()).trimEnd().split("\n");
  expect([lines.length, new Set(lines.map((line) => JSON.parse(line).id)).size]).toEqual([1002, 1002]);
});
