import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createServer } from "node:tls";
import { tempFolder } from "@postern/testkit/folders";
import { startIssuer } from "@postern/testkit/issuer";
import { startProxy } from "@postern/testkit/proxy";
import { expect, onTestFinished, test } from "vitest";
import { startGateway, writeConfig } from "../../../server/test/support/gateway.js";
import { postern, serve } from "../support/cli.js";

/** TLS in front of a loopback server, with a certificate of its own for `name`. */
async function withTls(name, url) {
  const folder = tempFolder();
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(folder, name));
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name}`.split(" ");
  execFileSync("openssl", [...request, "-keyout", key, "-out", cert], { stdio: "ignore" });
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) => {
    const onward = connect(Number(new URL(url).port), "127.0.0.1").on("error", () => socket.destroy());
    socket.on("error", () => onward.destroy());
    socket.pipe(onward).pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { url: `https://127.0.0.1:${server.address().port}`, cert };
}

test("remote commands and the stdio bridge go through the proxy, and check the server's certificate", async () => {
  const gateway = await startGateway({ config: { api: { allowed_hosts: ["gateway.test", "plain.test"] } } });
  const [proxy, tls] = await Promise.all([startProxy(), withTls("gateway.test", gateway.url)]);
  const [secure, plain] = [proxy.route("gateway.test", tls.url), proxy.route("plain.test", gateway.url)];
  const POSTERN_KEY = await gateway.key({ scopes: ["admin"] });
  const env = { POSTERN_KEY, https_proxy: proxy.url, http_proxy: proxy.url, NODE_EXTRA_CA_CERTS: tls.cert };
  const list = (url, more) =>
    postern(tempFolder(), "keys", "list", "--json", "--url", url, { env: { ...env, ...more } });
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`;

  const [tunnelled, forwarded, untrusted, refused, bridged] = await Promise.all([
    list(secure),
    list(plain),
    list(secure, { NODE_EXTRA_CA_CERTS: undefined }),
    list(plain, { http_proxy: proxy.host }),
    postern(tempFolder(), "stdio", "--url", secure, { env, input }),
  ]);
  for (const { stdout, stderr } of [tunnelled, forwarded]) expect(stdout, stderr).toContain("key-1");
  expect(untrusted.stdout + untrusted.stderr).toMatch(/TLS with gateway.test:443 through the proxy .* self-signed/);
  expect(refused.stdout + refused.stderr).toContain(`the proxy ${proxy.host} answered HTTP 407`);
  expect(bridged.stdout, bridged.stderr).toContain("serverInfo");
});

test("an OpenID issuer's metadata and keys are read through the proxy", async () => {
  const [proxy, issuer, home] = [await startProxy(), await startIssuer(), tempFolder()];
  const tls = await withTls("issuer.test", issuer.url);
  const url = proxy.route("issuer.test", tls.url);
  Object.assign(issuer.metadata, { issuer: url, jwks_uri: `${url}/jwks` });
  await writeConfig(
    home,
    `[auth.oidc]\nissuer = "${url}"\ngroups = [{ name = "dev", scopes = ["tools:call"], tools = ["*"] }]`,
  );
  const gateway = await serve(home, { env: { HTTPS_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: tls.cert } });

  const token = await issuer.sign({ iss: url, sub: "ada", aud: `${gateway.url}/mcp`, groups: ["dev"] });
  const listed = await fetch(`${gateway.url}/mcp/tools/list`, { headers: { authorization: `Bearer ${token}` } });
  expect(listed.status).toBe(200);
  expect(proxy.seen).toEqual(Array(2).fill("CONNECT issuer.test:443"));
});
