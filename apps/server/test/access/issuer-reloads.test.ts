import { browserOf } from "@postern/testkit/browser";
import { textOf } from "@postern/testkit/clients";
import { startIssuer } from "@postern/testkit/issuer";
import { rawClient } from "@postern/testkit/raw-client";
import { expect, onTestFinished, test, vi } from "vitest";
import { gatewayWithIssuer } from "../support/console.js";
import { startGateway } from "../support/gateway.js";
import { heldTool } from "../support/held-tool.js";

const group = (name, tools = ["held"]) => ({ name, scopes: ["tools:call"], tools });

async function start(oidc) {
  const [issuer, held] = [await startIssuer(), heldTool()];
  const config = { auth: { oidc: { issuer: issuer.url, groups: [group("dev"), group("ops")], ...oidc } } };
  const gateway = await startGateway({ config, tools: [held.tool] });
  const token = (claims) => issuer.sign({ aud: `${gateway.url}/mcp`, ...claims });
  return {
    gateway,
    token,
    /** A person with a session, and a call in flight. */
    async working(claims) {
      const client = await rawClient("legacy", `${gateway.url}/mcp`, await token(claims));
      const begun = held.begun(held.calls.length);
      const call = client.call("held");
      // One that is still waiting when the test ends is cut.
      call.catch(() => {});
      const { context, finish } = await begun;
      const state = async () => [context.signal.aborted, (await client.request("ping")).status];
      return { client, call, finish, state, signal: context.signal };
    },
    reload(changes) {
      Object.assign(config.auth.oidc, changes);
      return gateway.run("reload", {});
    },
  };
}

test("a change of groups keeps sessions, and ends the calls only of those from whom it takes them", async () => {
  const { working, reload } = await start();
  const [ada, bob] = [await working({ sub: "ada", groups: ["dev"] }), await working({ sub: "bob", groups: ["ops"] })];
  await reload({ groups: [group("sales"), group("ops"), group("dev", ["held", "app_*"])], scopes_supported: ["read"] });
  expect([...(await ada.state()), ...(await bob.state())]).toEqual([false, 200, false, 200]);
  expect(await ada.client.names()).toEqual(["app_version", "held"]);

  await reload({ groups: [group("ops", ["app_version"]), group("dev", ["*"])] });
  expect([...(await ada.state()), ...(await bob.state())]).toEqual([false, 200, true, 200]);
  expect(await bob.client.names()).toEqual(["app_version"]);
  ada.finish("done");
  expect(textOf((await ada.call).result)).toBe("done");
});

test("taking a group away cancels a call that has outlasted its token", async () => {
  const { working, reload } = await start();
  const ada = await working({ sub: "ada", groups: ["dev"] });
  const stream = await ada.client.listen();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 7_200_000 });
  onTestFinished(() => void vi.useRealTimers());
  await stream.ended;
  await reload({ groups: [] });
  expect(ada.signal.aborted).toBe(true);
});

test("a configured audience is one more, and taking it away ends only those who came by it", async () => {
  const { gateway, token, working, reload } = await start({ audience: "api://postern" });
  const ada = await working({ sub: "ada", groups: ["dev"] });
  const bob = await working({ sub: "bob", groups: ["dev"], aud: "api://postern" });
  const elsewhere = await gateway.rest(await token({ sub: "cy", groups: ["dev"] }), "POST", "/sse", {});
  expect(elsewhere.status).not.toBe(401);
  await reload({ audience: undefined });
  expect([...(await ada.state()), ...(await bob.state())]).toEqual([false, 200, true, 401]);
});

test("a console session has what the person's groups give after each reload", async () => {
  const gateway = await gatewayWithIssuer();
  const ada = browserOf("ada");
  await ada.open(`${gateway.url}/api/v1/session/oidc`, { stopAt: /#/ });
  const scopesUnder = async (groups) => {
    gateway.config.auth.oidc.groups = groups;
    await gateway.run("reload", {});
    return JSON.parse((await ada.open(`${gateway.url}/api/v1/session`)).text).caller?.scopes;
  };
  const [oncall] = gateway.config.auth.oidc.groups;
  expect(await scopesUnder([oncall, group("sales")])).toEqual(oncall.scopes);
  expect(await scopesUnder([{ ...oncall, scopes: ["approvals:read"] }])).toEqual(["approvals:read"]);
  expect(await scopesUnder([group("sales")])).toBeUndefined();
});
