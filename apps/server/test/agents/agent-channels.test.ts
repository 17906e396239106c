import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { expect, test } from "vitest";
import { agentGateway } from "../support/agents.js";
import { databaseOf } from "../support/database.js";

const channelsOf = async (gateway) => (await gateway.run("channels.list", {})).channels;

/** A webhook that answers with `status`, which the test may change. */
async function receiver(status = 200) {
  const hook = { status, ...(await serveHttp((_, response) => sendJson(response, {}, hook.status))) };
  return Object.assign(hook, { posts: () => hook.requests.map(({ url, body }) => ({ url, ...JSON.parse(body) })) });
}

test("a reply goes to the webhook of the channel that was spoken in, plain or as Slack takes it", async () => {
  const hook = await receiver();
  const gateway = await agentGateway(() => "<!channel> done", {
    channels: [
      { name: "plain", conversation: "team", webhook: `${hook.url}/plain`, secret: "0123456789abcdef" },
      { name: "slack", conversation: "team", webhook: `${hook.url}/slack`, format: "slack" },
    ],
  });
  await gateway.chat("One", { channel: "plain" });
  await expect.poll(hook.posts).toHaveLength(1);
  await gateway.chat("Two", { channel: "slack" });
  await expect.poll(hook.posts).toMatchObject([
    { url: "/plain", channel: "plain", agent: "default", conversation_id: "team", text: "<!channel> done" },
    { url: "/slack", text: "&lt;!channel&gt; done", unfurl_links: false },
  ]);
  expect(hook.requests[0].headers["webhook-signature"]).toMatch(/^v1,/);
  expect(await gateway.messages("team")).toHaveLength(4);
  expect(JSON.stringify(await channelsOf(gateway))).not.toContain(hook.url);
});

test("a schedule's reply is delivered to its channel", async () => {
  const hook = await receiver();
  const gateway = await agentGateway(() => "Morning.", { channels: [{ name: "ops", webhook: hook.url }] });
  await gateway.run("schedules.create", {
    name: "job",
    schedule: "@every 24h",
    channel: "ops",
    session_mode: "shared",
  });
  await gateway.run("schedules.run", { name: "job" });
  await expect.poll(hook.posts).toMatchObject([{ text: "Morning.", conversation_id: "channel:ops" }]);
});

test("a channel's conversation is no one key's, and no other agent's", async () => {
  const gateway = await agentGateway(() => "ok", { agents: [{ name: "other" }], channels: [{ name: "ops" }] });
  const key = await gateway.key({ scopes: ["chat"], tools: [] });
  expect((await gateway.rest(key, "POST", "/api/v1/chat", { message: "Hi", channel: "ops" })).status).toBe(403);
  await expect(gateway.chat("Hi", { channel: "ops", agent: "other" })).rejects.toThrow("belongs to the agent");
  expect(await gateway.chat("Hi", { channel: "ops" })).toMatchObject({ agent: "default" });
});

test("a failed delivery is shown, and tried again under the same id", async () => {
  const hook = await receiver(503);
  const gateway = await agentGateway(() => "ok", { channels: [{ name: "ops", webhook: hook.url }] });
  await gateway.chat("Hi", { channel: "ops" });
  await expect.poll(() => channelsOf(gateway)).toMatchObject([{ pending: 1, last_error: "it answered HTTP 503" }]);
  hook.status = 200;
  await expect.poll(() => channelsOf(gateway)).toMatchObject([{ pending: 0, failed: 0, last_error: null }]);
  expect(new Set(hook.requests.map(({ headers }) => headers["webhook-id"])).size).toBe(1);
});

test("a delivery outlasts a restart, is given up in the end, and can be sent again", async () => {
  const hook = await receiver(500);
  const before = await agentGateway(() => "ok", { channels: [{ name: "ops", webhook: hook.url }] });
  await before.chat("Hi", { channel: "ops" });
  await before.close();
  await (await databaseOf(before.home)).exec("update deliveries set attempts = 6, next_at = 0");
  const gateway = await before.restart();
  await expect.poll(() => channelsOf(gateway)).toMatchObject([{ pending: 0, failed: 1 }]);
  hook.status = 200;
  expect(await gateway.run("channels.retry", { name: "ops" })).toMatchObject({ retried: 1 });
  await expect.poll(() => channelsOf(gateway)).toMatchObject([{ pending: 0, failed: 0 }]);
});
