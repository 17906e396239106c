import { browserOf } from "@postern/testkit/browser";
import { startIssuer } from "@postern/testkit/issuer";
import { serveHttp } from "@postern/testkit/loopback";
import { protectedUpstream } from "@postern/testkit/protected-upstream";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";

test("a deleted login is revoked at its issuer, and is deleted with a warning if that fails", async () => {
  const [gateway, issuer] = await Promise.all([startGateway(), startIssuer()]);
  const client = { client_id: "ours", client_secret: "its-secret" };
  issuer.addClient({ ...client, redirect_uris: [`${gateway.url}/api/v1/oauth/callback`] });
  const { url } = await protectedUpstream(issuer);
  await gateway.run("servers.add", { name: "up", url, oauth_client_id: "ours", oauth_client_secret: "its-secret" });
  const logIn = async () => browserOf("ada").open((await gateway.run("servers.login", { id: "up" })).url);
  const logOut = async () => (await gateway.run("servers.logout", { id: "up" })).warnings;
  const refreshLastToken = async () => {
    const { refresh_token } = issuer.grants("authorization_code").at(-1).body;
    const response = await fetch(`${issuer.url}/token`, {
      method: "POST",
      headers: { authorization: `Basic ${btoa("ours:its-secret")}` },
      body: new URLSearchParams({ grant_type: "refresh_token", refresh_token }),
    });
    return (await response.json()).error ?? "refreshed";
  };

  await logIn();
  expect(await logOut()).toEqual([]);
  expect(await refreshLastToken()).toBe("invalid_grant");

  issuer.metadata.revocation_endpoint = (await serveHttp((_, response) => response.writeHead(503).end())).url;
  await logIn();
  expect(await logOut()).toEqual([expect.stringContaining("HTTP 503 for the refresh token")]);
  expect([await gateway.run("connections.list", {}), await refreshLastToken()]).toEqual([[], "refreshed"]);
  expect((await gateway.events({ category: "auth", status: "error" }))[0].detail).toContain("HTTP 503");

  delete issuer.metadata.revocation_endpoint;
  await logIn();
  await gateway.run("servers.remove", { id: "up" });
  expect(await refreshLastToken()).toBe("invalid_grant");
});
