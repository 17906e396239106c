import { once } from "node:events";
import { get } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { tempFolder } from "@postern/testkit/folders";
import { expect, test } from "vitest";
import { consoleGateway } from "../support/console.js";
import { startGateway } from "../support/gateway.js";
import { putFiles } from "../support/management.js";

async function servingFiles() {
  const root = tempFolder();
  putFiles(root, { "site/index.html": "the page", "site/assets/app.js": "the script", "private.txt": "not for you" });
  return consoleGateway({ console: join(root, "site") });
}

test("the page has a strict policy and is never stale, and only assets that exist are cached", async () => {
  const { url } = await servingFiles();
  const [page, script, missing] = await Promise.all(
    ["/", "/assets/app.js", "/assets/no.js"].map((at) => fetch(url + at)),
  );
  expect([await page.text(), page.headers.get("cache-control")]).toEqual(["the page", "no-cache"]);
  expect(page.headers.get("content-security-policy")).toMatch(/^default-src 'none'; .*frame-ancestors 'none'/);
  expect(page.headers.get("content-security-policy")).not.toMatch(/unsafe|\*|http/);
  expect(Object.fromEntries(script.headers)).toMatchObject({
    "content-type": expect.stringContaining("javascript"),
    "cache-control": expect.stringContaining("immutable"),
    "x-content-type-options": "nosniff",
  });
  expect([missing.status, missing.headers.get("cache-control")]).toEqual([404, "no-cache"]);
});

test("no path leads out of the console's folder", async () => {
  const { port } = new URL((await servingFiles()).url);
  const ups = ["../", "%2e%2e/", "..%2f", "%2e%2e%2f", "..%5c", "..\\", "%252e%252e%252f", "%00/../", "%/"];
  for (const path of ups.flatMap((up) => [`/${up}private.txt`, `/assets/${up}${up}private.txt`])) {
    // Unlike fetch, this sends a path as it is written.
    const [response] = await once(get({ host: "127.0.0.1", port, path }), "response");
    expect(await text(response), path).not.toContain("not for you");
    expect([400, 404], path).toContain(response.statusCode);
  }
});

test("a gateway that is given no console has no page, sessions or links", async () => {
  const gateway = await startGateway();
  for (const path of ["/", "/api/v1/session"]) expect((await fetch(gateway.url + path)).status).toBe(404);
  await expect(gateway.run("console", {})).rejects.toThrow("serves no console");
});
