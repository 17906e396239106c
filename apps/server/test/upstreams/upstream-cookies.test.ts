import { request as forward } from "node:http";
import { textOf } from "@postern/testkit/clients";
import { serveHttp } from "@postern/testkit/loopback";
import { stockUpstream } from "@postern/testkit/stock-upstream";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";

/** A load balancer that takes turns between two servers, unless its cookie names one. `more()` are other cookies. */
async function balancer(transport, more = () => []) {
  const nodes = await Promise.all([0, 1].map(() => stockUpstream("2025", transport)));
  let turn = 0;
  const front = await serveHttp(({ method, url, headers, body }, response) => {
    const node = /\broute=(\d)/.exec(headers.cookie)?.[1] ?? turn++ % 2;
    const onward = forward(new URL(url, nodes[node].settings.url), { method, headers }, (answer) => {
      const cookies = [...more(), `route=${node}; Path=/; HttpOnly`];
      response.writeHead(answer.statusCode, { ...answer.headers, "set-cookie": cookies }).flushHeaders();
      answer.on("error", () => response.destroy()).pipe(response);
    });
    onward.on("error", () => response.destroy()).end(body);
  });
  return { ...front, settings: { url: `${front.url}/mcp`, transport } };
}

const era = async (gateway, id) => textOf(await gateway.run("tools.call", { name: `mcp__${id}__era` }));

test.each(["http", "sse"])("a server behind a load balancer's cookie connects over %s", async (transport) => {
  const front = await balancer(transport, () => ["team=red", "gone=1; Max-Age=0", "far=1; Path=/elsewhere"]);
  const headers = { Cookie: "team=blue; x=1" };
  const gateway = await startGateway({ config: { tools: { up: { ...front.settings, headers } } } });
  expect([await era(gateway, "up"), await era(gateway, "up")]).toEqual(["legacy", "legacy"]);
  expect(front.requests.at(-1).headers.cookie).toMatch(/^team=blue; x=1; route=\d$/);
});

test("a connection keeps its newest fifty cookies, and no other connection gets them", async () => {
  let count = 0;
  const front = await balancer("http", () => Array.from({ length: 30 }, () => `c${count++}=1; Path=/`));
  const gateway = await startGateway({ config: { tools: { a: front.settings } } });
  expect(await era(gateway, "a")).toBe("legacy");
  expect(front.requests.at(-1).headers.cookie.split("; ")).toHaveLength(50);

  await gateway.run("servers.add", { name: "b", ...front.settings, headers: { "x-from": "b" } });
  await gateway.ready();
  expect(front.requests.find(({ headers }) => headers["x-from"]).headers.cookie).toBeUndefined();
});
