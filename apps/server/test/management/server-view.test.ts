import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";

test("a server's sandbox is shown to all, and its folders and hosts only to an administrator", async () => {
  const profile = { read: ["/srv/in"], write: ["/srv/out"], hosts: ["api.example.com"], roots: ["/srv/in"] };
  const plain = { command: "notes-server", enabled: false };
  const gateway = await startGateway({
    config: { tools: { plain, boxed: { ...plain, sandbox: "strict", ...profile } } },
  });
  expect(await gateway.run("servers.list", {})).toMatchObject([
    { sandbox: "standard" },
    { sandbox: "strict", ...profile },
  ]);
  const { json } = await gateway.rest(await gateway.key({ scopes: ["tools:read"] }), "GET", "/api/mcp/servers/boxed");
  expect(json).toMatchObject({ sandbox: "strict", read: [], write: [], hosts: [], roots: [] });
});
