import { postWebhook } from "@postern/core";
import { textOf } from "@postern/testkit/clients";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { serveModel } from "@postern/testkit/model-server";
import { PROXY_PASSWORD, startProxy, useProxyVariables } from "@postern/testkit/proxy";
import { stockUpstream } from "@postern/testkit/stock-upstream";
import { expect, test } from "vitest";
import { agentGateway } from "../support/agents.js";
import { startGateway } from "../support/gateway.js";
import { startToolkit } from "../support/toolkit.js";

async function behindProxy() {
  const proxy = await startProxy();
  useProxyVariables({ HTTP_PROXY: proxy.url, HTTPS_PROXY: proxy.url });
  return proxy;
}

test("HTTP and SSE servers are reached through the proxy, and those on loopback without it", async () => {
  const proxy = await behindProxy();
  const [http, sse, local] = await Promise.all(["http", "sse", "http"].map((kind) => stockUpstream("2025", kind)));
  const tools = {
    http: { url: proxy.route("http.test", http.settings.url) },
    sse: { url: proxy.route("sse.test", sse.settings.url), transport: "sse" },
    local: local.settings,
  };
  const gateway = await startGateway({ config: { tools } });

  for (const id of Object.keys(tools))
    expect(textOf(await gateway.run("tools.call", { name: `mcp__${id}__era` }))).toBe("legacy");
  expect(new Set(proxy.seen.map((line) => new URL(line.split(" ")[1]).host))).toEqual(
    new Set(["http.test", "sse.test"]),
  );
});

test("a toolkit's API, its token endpoint, a webhook and traces go through the proxy", async () => {
  const proxy = await behindProxy();
  const other = await serveHttp((_, response) => sendJson(response, { access_token: "fresh-token" }));
  const base = proxy.route("other.test", other.url);
  const kit = await startToolkit({ config: { traces: { endpoint: `${base}/v1/traces` } } });
  const grant = { type: "oauth_client_credentials", token_url: `${base}/token`, client_id: "id", value: "the-secret" };
  await kit.provide({ ...grant, hosts: ["api.test"] });
  const function_name = `${proxy.route("api.test", kit.api.url)}/a?b=c`;
  await kit.register("t", { function_name, requires_credentials: true, credential_provider_name: "cred" });

  expect(await kit.say("t")).toBe('{"ok":true}');
  expect(kit.api.requests).toMatchObject([{ url: "/a?b=c", headers: { authorization: "Bearer fresh-token" } }]);
  expect(await postWebhook({ url: `${base}/hook` }, "1", {})).toBeUndefined();
  await kit.close();
  expect(other.requests.map(({ url }) => url).sort()).toEqual(["/hook", "/token", "/v1/traces"]);
});

test.each(["openai", "anthropic"])("a model of the type %s is reached through the proxy", async (type) => {
  const proxy = await behindProxy();
  const model = await serveModel(() => "Hello from afar");
  const base_url = proxy.route("model.test", model.provider().base_url);
  const gateway = await agentGateway(undefined, { model, providers: [model.provider(type, { base_url })] });
  expect(JSON.stringify(await gateway.chat("Hi"))).toContain("Hello from afar");
});

test("a failure at the proxy names it without its password, and says whether the request was sent", async () => {
  const proxy = await behindProxy();
  const kit = await startToolkit({
    handler: (_, response) => response.destroy(),
    config: { limits: { connect_timeout: "300ms" } },
  });
  const down = await startProxy();
  down.stop();
  const wrong = `bob:${PROXY_PASSWORD}@${proxy.host}`;
  const unsent = (host, cause) => `Nothing was sent to ${host}: ${cause}`;
  const at = `the proxy ${proxy.host}`;
  const cases = [
    [down.url, "http://a.test", unsent("a.test", `the proxy ${down.host} can't be reached`)],
    [down.url, "https://b.test", unsent("b.test", `the proxy ${down.host} can't be reached`)],
    [wrong, "http://c.test", unsent("c.test", `${at} answered HTTP 407 for c.test; check the user and password`)],
    [wrong, "https://d.test", unsent("d.test", `${at} answered HTTP 407`)],
    [proxy.url, "http://e.test", unsent("e.test", `${at} answered HTTP 503 (ERR_DNS_FAIL)`)],
    [proxy.url, "https://f.test:8443", unsent("f.test:8443", `${at} answered HTTP 403`)],
    [proxy.url, "https://silent.test", unsent("silent.test", `${at} opened no tunnel`)],
    [proxy.url, "https://hangs-up.test", unsent("hangs-up.test", `${at} opened no tunnel`)],
    [`socks5://${wrong}`, "https://g.test", unsent("g.test", "HTTPS_PROXY is not the address of an HTTP proxy")],
    [proxy.url, proxy.route("api.test", kit.api.url), `api.test was lost during the call (${at} answered HTTP 502`],
  ];
  for (const [index, [variable, function_name, message]] of cases.entries()) {
    useProxyVariables({ HTTP_PROXY: variable, HTTPS_PROXY: variable });
    await kit.register(`t${index}`, { function_name });
    const { text } = await kit.post(`t${index}`);
    expect.soft(text).toContain(message);
    expect(text).not.toContain("pr0xy");
  }
  expect(kit.api.requests).toHaveLength(1);
  useProxyVariables({ HTTP_PROXY: wrong });
  expect(await postWebhook({ url: "http://hook.test/secret" }, "1", {})).toContain(`${at} answered HTTP 407`);
});

test("a function inherits the proxy, whose password is scrubbed from what it prints", async () => {
  const proxy = await behindProxy();
  const kit = await startToolkit();
  await kit.define("f", "() => { console.log(process.env.HTTPS_PROXY); return new URL(process.env.HTTPS_PROXY).host }");
  expect(await kit.say("f")).toBe(proxy.host);
  await expect.poll(() => kit.logs.find(({ line }) => line)?.line).toContain("[redacted]");
  expect(JSON.stringify(kit.logs)).not.toContain("pr0xy");
});
