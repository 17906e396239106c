import { rawUpstream } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";

test("a server that refuses a version which it lists as supported is asked once more", async () => {
  let asked = 0;
  const error = { code: -32022, message: "Unsupported protocol version", data: { supported: ["2026-07-28"] } };
  const discover = (_, { id, send }) =>
    ++asked > 1 ? { capabilities: {}, supportedVersions: ["2026-07-28"] } : void send({ id, error });
  const upstream = await rawUpstream({ era: "modern", methods: { "server/discover": discover } });
  const gateway = await startGateway({ config: { tools: { up: upstream.settings } } });
  await expect.poll(() => gateway.run("servers.list", {})).toMatchObject([{ status: "connected" }]);
  expect(gateway.logs.map(({ cause }) => cause).join()).not.toContain("refused the handshake");
});
