import { browserOf } from "@postern/testkit/browser";
import { startIssuer } from "@postern/testkit/issuer";
import { protectedUpstream } from "@postern/testkit/protected-upstream";
import { expect, test } from "vitest";
import { startGateway } from "../../../server/test/support/gateway.js";
import { postern } from "../support/cli.js";

test("servers login prints a link that logs in, and a personal token is read from standard input", async () => {
  const { url } = await protectedUpstream(await startIssuer());
  const { home, run } = await startGateway({ config: { tools: { up: { url, credentials: "per-user" } } } });
  const { stdout } = await postern(home, "servers", "login", "up");
  await browserOf("ada").open(/http\S+/.exec(stdout)[0]);
  expect(await run("servers.list", {})).toMatchObject([{ status: "connected" }]);

  await postern(home, "connections", "connect", "up", "--user", "bob", "--token", "-", { input: "token-of-bob\n" });
  expect(await run("connections.list", {})).toMatchObject([{ user: null }, { user: "bob", issuer: null }]);
});
