import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { childEnvironment, inheritedProxies } from "./child-environment.js";
import { proxyFor } from "./proxy-settings.js";

// Only the environment is read here, so no socket is opened.
function use(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}
beforeEach(() => {
  for (const name of Object.keys(process.env).filter((name) => /proxy$/i.test(name))) vi.stubEnv(name, undefined);
});
afterEach(() => void vi.unstubAllEnvs());

test.each([
  [{}, "https://a.test", undefined],
  [{ HTTPS_PROXY: "p.test:3128" }, "https://a.test", "http://p.test:3128"],
  [{ HTTP_PROXY: "http://p.test:1" }, "https://a.test", undefined],
  [{ HTTPS_PROXY: "http://p.test:1" }, "http://a.test", undefined],
  [{ http_proxy: "https://p.test:1/", HTTP_PROXY: "http://p.test:2" }, "http://a.test", "https://p.test:1"],
  [{ http_proxy: "", HTTP_PROXY: " http://p.test:2 " }, "http://a.test", "http://p.test:2"],
  [{ ALL_PROXY: "http://p.test:1" }, "https://a.test", "http://p.test:1"],
  [{ ALL_PROXY: "socks5://p.test:1" }, "https://a.test", undefined],
])("with %j, the proxy for %s is %s", (variables, url, proxy) => {
  use(variables);
  expect(proxyFor(new URL(url))?.url.origin).toBe(proxy);
});

test.each([
  ["", ["localhost:1", "app.localhost", "127.8.0.1", "[::1]", "0.0.0.0", "[::ffff:127.0.0.1]"], ["localhost.test"]],
  ["*", ["a.test", "192.0.2.1"], []],
  ["Corp.test", ["corp.test", "a.corp.test", "corp.test."], ["notcorp.test", "corp.test.other.test"]],
  [".a.test, *.b.test c.test.", ["a.test", "x.a.test", "x.b.test", "c.test"], ["d.test"]],
  ["a.test:8080,b.test:80", ["a.test:8080", "b.test"], ["a.test", "b.test:81"]],
  ["192.0.2.0/25,198.51.100.7,2.200", ["192.0.2.9", "198.51.100.7"], ["192.0.2.200", "198.51.100.70"]],
  ["2001:db8::/48,[2001:db8:1::1]:81", ["[2001:db8::5]", "[2001:db8:1::1]:81"], ["[2001:db8:1::1]"]],
  ["192.0.2.0/99,,.,<local>", [], ["192.0.2.1", "a.test"]],
])("NO_PROXY=%s covers %j, and not %j", (NO_PROXY, direct, proxied) => {
  use({ HTTP_PROXY: "p.test:1", NO_PROXY });
  expect([...direct, ...proxied].filter((host) => proxyFor(new URL(`http://${host}`)))).toEqual(proxied);
});

test.each([
  ["http://ada:p%40ss@p.test:1", "ada:p@ss"],
  ["ada:12#4/@:é%@p.test:1", "ada:12#4/@:é%"],
  ["http://token@p.test:1", "token:"],
])("the credentials in %s are sent, and are not in the proxy's name", (HTTP_PROXY, credentials) => {
  use({ HTTP_PROXY });
  const { url, headers } = proxyFor(new URL("http://a.test"));
  expect(url.href).toBe("http://p.test:1/");
  expect(headers).toEqual({ "proxy-authorization": `Basic ${Buffer.from(credentials).toString("base64")}` });
  const { username, password } = new URL(inheritedProxies().HTTP_PROXY);
  expect(decodeURIComponent(`${username}:${password}`)).toBe(credentials);
});

test("a child inherits what describes the machine and its network, and nothing that is secret or loads code", () => {
  const inherited = {
    NODE_EXTRA_CA_CERTS: "/ca.pem",
    SSL_CERT_FILE: "/ca.pem",
    https_proxy: "http://p.test:1",
    NO_PROXY: "a.test",
    TMPDIR: "/scratch",
    npm_config_registry: "https://mirror.test/npm/",
  };
  const withheld = {
    POSTERN_SECRET_KEY: "ab",
    PIP_INDEX_URL: "https://ada:secret@mirror.test/simple",
    UV_INDEX_URL: "https://mirror.test/a1b2c3d4e5f6a7b8c9/simple",
  };
  use({ ...inherited, ...withheld, NODE_OPTIONS: "--require x --use-openssl-ca" });
  const env = childEnvironment({ OWN: "1" });
  expect(env).toMatchObject({ ...inherited, OWN: "1", NODE_OPTIONS: "--use-openssl-ca" });
  expect(Object.keys(withheld).filter((name) => name in env)).toEqual([]);
});

test("a server's own proxy replaces the gateway's in either letter case, and loopback needs none", () => {
  use({ https_proxy: "http://p.test:1", http_proxy: "http://p.test:1" });
  const env = childEnvironment({ HTTPS_PROXY: "" });
  expect(env).toMatchObject({ HTTPS_PROXY: "", http_proxy: "http://p.test:1", no_proxy: "localhost,127.0.0.1,::1" });
  expect(env).not.toHaveProperty("https_proxy");
});
