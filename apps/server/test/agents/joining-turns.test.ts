import { calling, inRounds } from "@postern/testkit/model-server";
import { expect, test } from "vitest";
import { agentGateway } from "../support/agents.js";
import { databaseOf } from "../support/database.js";
import { heldTool } from "../support/held-tool.js";
import { openStream } from "../support/turns.js";

const TALK = { conversation_id: "talk" };
const TURN = "sessions/talk/turn";

test("a detached turn outlives its caller, and is joined with its events so far, its approval and its result", async () => {
  const gateway = await agentGateway(inRounds({ text: "Saving it", ...calling("save") }, "Done"));
  const speaker = await gateway.key({ scopes: ["chat"], tools: [] });
  const page = await openStream(gateway, speaker, "chat", { ...TALK, message: "Save", detach: true });
  const { id } = await gateway.waiting();
  page.hangUp();

  const soFar = [
    { type: "conversation", message: "Save", turn_id: expect.stringMatching(/^turn_/), after_message_id: 0 },
    { type: "text", text: "Saving it" },
    { type: "tool_call", name: "save" },
    { type: "approval", id },
  ];
  const joined = await openStream(gateway, speaker, TURN);
  await expect.poll(() => joined.events).toMatchObject(soFar);
  const { call } = await gateway.manager("modern", ["sessions:read"]);
  const waiting = { status: "awaiting_approval", approval_ids: [id], events: soFar };
  expect(await call("session_join", TALK)).toMatchObject(waiting);

  await gateway.run("approvals.approve", { id });
  await joined.ended;
  expect(joined.events[4]).toMatchObject({ type: "tool_result", outcome: "ok" });
  expect(joined.events.at(-1)).toMatchObject({ type: "result", status: "completed", reply: "Done", rounds: 1 });
  expect(joined.events.at(-1).model).toBe(gateway.model.requests[0].model);
  expect(await call("session_join", TALK)).toMatchObject({ status: "idle" });
});

test("a key with only chat gets the outcome of its own turn after it has ended, and no other's", async () => {
  const script = ({ said, round }) =>
    said === "Fail" ? { status: 401 } : round > 0 || said === "theirs" ? `Did ${said}` : calling("browse");
  const gateway = await agentGateway(script, { settings: { chat_timeout: "1ms" } });
  const speaker = await gateway.key({ scopes: ["chat", "kv:write"], tools: [], approval: "tainted" });
  const join = async (key, query = "") => (await gateway.rest(key, "GET", `/api/v1/${TURN}${query}`)).json;
  const send = async (key, message) => {
    await gateway.rest(key, "POST", "/api/v1/chat", { ...TALK, message, detach: true });
    await expect.poll(() => gateway.run("sessions.list", {})).toMatchObject({ sessions: [{ state: "idle" }] });
    return (await gateway.run("sessions.join", TALK)).ended.turn_id;
  };
  const turn_id = await send(speaker, "mine");
  const theirs = await send(await gateway.key({ scopes: ["admin"] }), "theirs");
  expect(await gateway.run("sessions.join", { ...TALK, turn_id: theirs })).toMatchObject({ reply: "Did theirs" });

  const own = { status: "idle", reply: "Did mine", rounds: 1, ended: { turn_id, status: "completed" } };
  expect(await join(speaker)).toMatchObject(own);
  await gateway.rest(speaker, "PUT", "/api/v1/agents/default/kv/k", { value: "v" });
  expect(await gateway.run("kv.get", { agent: "default", key: "k" })).toMatchObject({ untrusted: true });
  expect(await join(speaker, `?turn_id=${theirs}`)).toMatchObject({ reply: "" });
  expect(await join(await gateway.key({ scopes: ["chat"], tools: [] }))).toMatchObject({
    error: { code: "forbidden" },
  });
  await send(speaker, "Fail");
  expect((await join(speaker)).ended).toMatchObject({ status: "failed", error: expect.stringContaining("401") });
  expect(await join(speaker, `?turn_id=${turn_id}`)).toMatchObject(own);
  await gateway.run("sessions.clear", TALK);
  expect(await join(speaker, `?turn_id=${turn_id}`)).toMatchObject({ reply: "" });
});

test("a turn that a shutdown dropped from the queue, or a crash cut off, is not given an earlier one's reply", async () => {
  const script = ({ said }) => (said === "Save" ? calling("save") : "Done");
  let gateway = await agentGateway(script, { settings: { chat_timeout: "1ms" } });
  const speaker = await gateway.key({ scopes: ["chat"], tools: [] });
  const send = async (message) =>
    (await gateway.rest(speaker, "POST", "/api/v1/chat", { ...TALK, message, detach: true })).json.turn_id;
  const join = (more?) => gateway.run("sessions.join", { ...TALK, ...more });
  await send("Hello");
  await expect.poll(join).toMatchObject({ status: "idle", reply: "Done" });
  const held = await send("Save");
  await gateway.waiting();
  const queued = await send("Later");
  await gateway.close();
  const { exec, close } = await databaseOf(gateway.home);
  await exec(`update turns set outcome = null where turn_id = '${held}'`);
  await close();
  gateway = await gateway.restart();

  const failed = (turn_id, error) => ({ status: "idle", reply: "", ended: { turn_id, status: "failed", error } });
  expect(await join({ turn_id: held })).toMatchObject(failed(held, "The gateway stopped during this turn."));
  expect(await join()).toMatchObject(failed(queued, "The gateway is shutting down."));
});

test("only those who may read a conversation join its turn, for as long as they may, and fewer can stop it", async () => {
  const gateway = await agentGateway(inRounds(calling("browse"), calling("save")), {
    agents: [{ name: "other" }],
    settings: { chat_timeout: "1ms" },
  });
  const keyWith = (scopes, more) => gateway.key({ scopes, tools: [], ...more });
  const speaker = await keyWith(["chat"]);
  const sent = await gateway.rest(speaker, "POST", "/api/v1/chat", { ...TALK, message: "Save", detach: true });
  expect(sent.json.status).toMatch(/^(running|awaiting_approval)$/);
  await gateway.waiting();

  const stop = (key) => gateway.rest(key, "POST", "/api/v1/sessions/talk/stop");
  const stranger = await keyWith(["chat"]);
  const elsewhere = await keyWith(["sessions:read", "sessions:write"], { agents: ["other"] });
  const reader = await keyWith(["sessions:read", "chat", "kv:write"], { name: "reader", approval: "tainted" });
  for (const [key, status] of [
    [stranger, 403],
    [elsewhere, 404],
  ])
    expect([(await openStream(gateway, key, TURN)).status, (await stop(key)).status]).toEqual([status, status]);
  expect((await stop(reader)).status).toBe(403);

  const [read, own] = [await openStream(gateway, reader, TURN), await openStream(gateway, speaker, TURN)];
  await gateway.rest(reader, "PUT", "/api/v1/agents/default/kv/k", { value: "v" });
  expect(await gateway.run("kv.get", { agent: "default", key: "k" })).toMatchObject({ untrusted: true });
  await gateway.run("keys.revoke", { name: "reader" });
  expect((await stop(speaker)).json).toEqual({ ...TALK, stopped: true });
  await Promise.all([read.ended, own.ended]);
  expect(read.types().filter((type) => type === "tool_result")).toHaveLength(1);
  expect(read.events.at(-1)).toMatchObject({ error: { code: "forbidden" } });
  expect(own.events.at(-1)).toMatchObject({
    error: { code: "cancelled", message: expect.stringContaining("asked the turn to stop") },
  });
  expect((await gateway.messages("talk")).at(-1)).toMatchObject({ role: "assistant", ending: "stopped" });
  expect([await gateway.pending(), gateway.runs.length, (await stop(speaker)).json.stopped]).toEqual([[], 1, false]);
});

test("a joiner's hanging up stops nothing, and a queued turn is stopped without the one ahead of it", async () => {
  const held = heldTool();
  const gateway = await agentGateway(inRounds(calling("held"), "Done"), { tools: [held.tool] });
  const key = await gateway.key({ scopes: ["chat"], tools: [] });
  const first = await openStream(gateway, key, "chat", { ...TALK, message: "One" });
  const call = await held.begun();
  (await openStream(gateway, key, TURN)).hangUp();
  const second = await openStream(gateway, key, "chat", { ...TALK, message: "Two" });
  await expect.poll(second.types).toEqual(["conversation"]);
  await gateway.run("sessions.stop", { ...TALK, turn_id: second.events[0].turn_id });
  call.finish("ok");
  await Promise.all([first.ended, second.ended]);
  expect([first.types().at(-1), second.types().at(-1)]).toEqual(["result", "error"]);
});
