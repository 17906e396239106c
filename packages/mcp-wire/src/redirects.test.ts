import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { defaultLimits } from "@postern/core";
import { Agent } from "undici";
import { afterAll, expect, test } from "vitest";
import { exchange } from "./http.js";
import { followRedirects, METHOD_PRESERVING_REDIRECTS } from "./redirects.js";

/** `/STATUS?to=X` redirects to X, or else to itself. Any other path describes the request. */
const server = createServer(async (request, response) => {
  const url = new URL(request.url as string, "http://localhost");
  const body = Buffer.concat(await request.toArray()).toString();
  const status = Number(url.pathname.slice(1));
  if (status) response.writeHead(status, { location: url.searchParams.get("to") ?? url.pathname }).end();
  else response.end(`${request.method} ${request.headers["content-type"]} ${body}`);
});
await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const agent = new Agent();
afterAll(async () => {
  await agent.destroy();
  server.close();
});

async function send(method: string, path: string, statuses?: readonly number[]): Promise<string> {
  const { status, body } = await followRedirects(
    { method, url: new URL(path, origin), headers: { "content-type": "text/plain" }, body: "hi" },
    ({ url, ...rest }) =>
      exchange(agent, { origin: url.origin, path: url.pathname + url.search, ...rest }, { limits: defaultLimits() }),
    statuses,
  );
  return `${status} ${body}`.trim();
}

test("a redirect keeps the method and body, except where fetch would make it a GET", async () => {
  expect(await send("POST", "/307?to=/end")).toBe("200 POST text/plain hi");
  expect(await send("DELETE", "/302?to=/end")).toBe("200 DELETE text/plain hi");
  expect(await send("POST", "/302?to=/end")).toBe("200 GET undefined");
  expect(await send("PUT", "/303?to=/end")).toBe("200 GET undefined");
});

test("a status that is not to be followed is the response", async () => {
  expect(await send("POST", "/302?to=/end", METHOD_PRESERVING_REDIRECTS)).toBe("302");
});

test("a redirect to another origin, or without end, is refused", async () => {
  const other = origin.replace("127.0.0.1", "localhost");
  await expect(send("POST", `/307?to=${other}/end`)).rejects.toThrow(`another origin (${other})`);
  await expect(send("POST", "/307")).rejects.toThrow("without end");
});
