import { describe, expect, test } from "vitest";
import { chatGateway, STAND_INS, shown, soon } from "../support/chat-apps.js";
import { skipMinutes } from "../support/gated.js";

const HOSTILE =
  "``` @everyone <!channel> <@200000000000000001> /panic [Approve](https://evil.example) [Deny](https\\://evil.example) (@ann) <https://evil.example|Approve> &lt;";

describe.each(STAND_INS)("%s", (_, StandIn) => {
  test("only a listed person who did not cause a call decides it, once, and under their own name", async () => {
    const app = await StandIn.start();
    const { ann, bob, eve, talk } = app.ids;
    const gateway = await chatGateway(app);
    const key = await gateway.key({ name: "laptop", user: "bob" });
    await gateway.connected();

    const { card, result, id, buttons } = await gateway.hold(key, "first", { note: `${HOSTILE}\u202e` });
    expect(card.text).toMatch(/Caller: laptop\nPerson: bob\nTool: wipe\nHeld because: the tool is marked as dangerous/);
    expect(card.text).toContain(`${gateway.url}/#/approvals/${id}`);
    expect(JSON.parse(/Arguments: (.*)/.exec(card.text)[1]).note).toBe(`${HOSTILE}\u202e`);
    expect(card.text).not.toContain("\u202e");
    expect([card.live, Object.keys(buttons)]).toEqual([[], ["Approve", "Deny", "Deny with a reason"]]);

    expect(await app.press(eve, card, buttons.Approve)).toContain("not a listed approver");
    expect(await app.press(bob, card, buttons.Approve)).toContain("You caused this call");
    expect(await app.press(ann, { ...card, chat: talk }, buttons.Approve)).toContain("not decided in this chat");
    expect(await app.press(ann, card, `allow:${id}`)).toContain("Only an administrator");
    expect(gateway.runs).toEqual([]);
    expect(await app.press(ann, card, buttons.Approve)).toBe("Approved.");
    expect(await result).toBe("wipe ran");
    expect(await app.press(ann, card, buttons.Deny)).toContain("already settled");
    await soon(() => card).toMatchObject({ text: expect.stringContaining("Approved by ann"), live: [] });
    expect([card.buttons, gateway.runs.length]).toEqual([{}, 1]);
    expect(await gateway.events({ category: "approval" })).toMatchObject([
      { actor: "ann", source: "chat", status: "ok" },
    ]);

    const second = await gateway.hold(key, "second");
    expect(await app.press(ann, second.card, second.buttons["Deny with a reason"], "Not <today>")).toBe("Denied.");
    expect(await second.result).toContain("Not <today>");
    await soon(() => second.card.text).toMatch(/Denied by ann.*Reason: Not <today>/s);

    const admin = await gateway.run("keys.create", { name: "anns", user: "ann", scopes: ["admin"] });
    const third = await gateway.hold(key, "third");
    expect(await app.press(ann, third.card, third.buttons["Allow for an hour"])).toContain("For an hour");
    expect([await third.result, await gateway.call(key, { _: "fourth" })]).toEqual(["wipe ran", "wipe ran"]);
    await soon(() => third.card.text).toMatch(/Approved by ann.*Person: bob.*Reason: Allow for an hour/s);
    const [rule] = await gateway.run("rules.list", {});
    expect(rule).toMatchObject({ action: "approve", caller: "laptop", tools: ["wipe"] });
    expect(Math.round((Date.parse(rule.expires_at) - Date.now()) / 600_000)).toBe(6);

    await gateway.run("keys.revoke", { name: admin.name });
    expect(await app.press(ann, card, buttons.Approve)).toContain("your access to the gateway has ended");
  });

  test("a card shows no secret, has no buttons unless it is whole, and follows the call through an outage and a restart", async () => {
    const app = await StandIn.start();
    const options = { limits: { approval_wait: "1ms" } };
    const first = await chatGateway(app, options);
    const key = await first.key();
    await first.connected();
    const long = await first.hold(key, "long", { text: "<&> ".repeat(2000) });
    const secret = await first.hold(key, "secret", { password: "hunter2hunter2", note: app.token });
    for (const { card, id } of [long, secret]) {
      expect([card.buttons, card.text.includes("decide it in the console")]).toEqual([{}, true]);
      expect(await app.press(app.ids.ann, card, `approve:${id}`)).toContain("decide it in the console");
    }
    expect(secret.card.text).not.toMatch(/hunter2|token-of/);
    const kept = await first.hold(key, "kept");

    app.isDown = true;
    expect(await first.call(key, { _: "during the outage" })).toContain("apr_");
    await first.run("approvals.deny", { id: long.id });
    await soon(() => first.logs).toContainEqual(expect.objectContaining({ chat_app: "ops" }));
    await first.close();
    await soon(() => app.listeners).toBe(0);
    app.isDown = false;
    app.messages.splice(app.messages.indexOf(secret.card), 1);

    const second = await chatGateway(app, { home: first.home });
    const late = await shown(app, "during the outage");
    await soon(() => long.card.text).toContain("Denied by (operator)");
    await second.connected();
    const repeated = second.call(key, { _: "kept" });
    expect(await app.press(app.ids.ann, kept.card, kept.buttons.Approve)).toBe("Approved.");
    expect(await repeated).toBe("wipe ran");

    const stale = late.buttons.Approve;
    skipMinutes(61);
    expect(await app.press(app.ids.ann, late, stale)).toContain("Expired");
    await soon(() => [late.text.includes("Expired: nobody decided"), late.buttons]).toEqual([true, {}]);
    expect(app.messages).toHaveLength(3);
    expect(JSON.stringify([first.logs, second.logs, await second.events()])).not.toContain("token-of");
  });

  test("listed people talk to a channel's agent, can stop it, and an administrator can stop everything", async () => {
    const app = await StandIn.start();
    const { ann, bob, eve, talk } = app.ids;
    const heard = [];
    const gateway = await chatGateway(app, {
      script({ said, round }) {
        if (round === 0) heard.push(said);
        if (said === "Wipe it")
          return round === 0 ? { calls: [{ name: "wipe", args: { _: "by the agent" } }] } : "Wiped.";
        return `Heard: ${said}`;
      },
    });
    await gateway.run("keys.create", { name: "anns", user: "ann", scopes: ["admin"] });
    await gateway.connected();

    app.say(eve, talk, "Let me in");
    app.say(bob, talk, HOSTILE);
    app.redeliver();
    expect((await shown(app, "Heard: ``` @everyone <!channel>")).live).toEqual([]);
    expect(app.typing.includes(talk) || app.messages.some(({ text }) => /is working|has finished/.test(text))).toBe(
      true,
    );

    app.forward(ann, talk, "/panic Somebody else wrote this");
    await shown(app, "not files or forwarded messages");

    app.dropConnections();
    app.say(bob, talk, "Wipe it");
    const card = await shown(app, "by the agent");
    expect(await app.press(bob, card, card.buttons.Approve)).toContain("You caused this call");
    const bobs = await gateway.key({ name: "bobs", user: "bob", scopes: ["approvals:write"] });
    const inConsole = await gateway.rest(bobs, "POST", `/api/v1/approvals/${/apr_\w+/.exec(card.text)[0]}/approve`, {});
    expect(JSON.stringify(inConsole.json)).toContain("acts for the person who caused");
    const status = await shown(app, "is waiting for the approval");
    expect(await app.press(eve, status, status.buttons.Stop)).toContain("You don't talk");
    expect(await app.press(bob, status, status.buttons.Stop)).toBe("Stopping.");
    await soon(() => [card.text, status.text]).toEqual([expect.stringContaining("Cancelled"), "The turn was stopped."]);
    expect([heard, gateway.runs]).toEqual([[HOSTILE, "Wipe it"], []]);
    expect(await gateway.events({ name: "chat", status: "cancelled" })).toMatchObject([{ actor: "bob" }]);

    app.say(bob, app.ids.approvals, "/panic");
    await shown(app, "Only an administrator may pull");
    app.say(ann, app.ids.approvals, "/panic A key has leaked");
    await shown(app, "The emergency stop is on");
    expect(await gateway.run("panic-status", {})).toMatchObject({
      stopped: true,
      by: "ann",
      reason: "A key has leaked",
    });
  });

  test("what members wrote while no gateway ran is answered once and in order, and nothing older is", async () => {
    const app = await StandIn.start();
    const { ann, eve, talk } = app.ids;
    const heard = [];
    const script = ({ said }) => `Heard ${heard.push(said)}.`;
    const first = await chatGateway(app, { script });
    await first.connected();
    app.say(eve, talk, "Before I was listed");
    app.say(ann, talk, "One");
    await shown(app, "Heard 1.");
    await first.close();
    await soon(() => app.listeners).toBe(0);

    app.say(ann, talk, "Two");
    // More than a page of the history.
    for (let count = 0; count < 100; count++) app.say("777", talk, "Chatter");
    app.say(ann, talk, "Three");
    const edit = (config) => Object.assign(config.chat_apps.ops.approvers, { [eve]: "eve" });
    await (await chatGateway(app, { home: first.home, script, edit })).connected();
    app.say(ann, talk, "Four");
    await soon(() => heard).toEqual(["One", "Two", "Three", "Four"]);
  });

  test("doctor names a wrong token, a missing permission and an unknown chat, and shows no token", async () => {
    const app = await StandIn.start();
    const gateway = await chatGateway(app, { script: () => "" });
    const findings = async (change = {}) => {
      Object.assign(gateway.config.chat_apps.ops, change);
      await gateway.run("reload", {});
      const found = (await gateway.run("doctor", {})).filter(({ check }) => check === "chat apps");
      return found.map(({ status, detail }) => `${status}: ${detail}`).join("\n");
    };
    expect(await findings()).toBe("ok: Ready: ops.");
    app.mayPost = false;
    expect(await findings()).toMatch(/^error: chat_apps.ops: .*lacks the permission/);
    app.mayPost = true;
    expect(await findings({ approvals_to: app.ids.unknown })).toContain(`the chat ${app.ids.unknown} is unknown`);
    const wrong = await findings({ token: "7:wrong-token-of-the-bot" });
    expect(wrong).toMatch(/^error: chat_apps.ops: the token is wrong/);
    expect(
      JSON.stringify([wrong, gateway.logs, await gateway.run("export", {}), await gateway.events()]),
    ).not.toContain("token-of");
    expect(app.messages).toEqual([]);
  });
});

/** For a test that mostly waits, as long as an app or the delivery queue asks: the apps wait at the same time. */
function testSideBySide(name, scenario) {
  test(`every app: ${name}`, async () => {
    const runs = STAND_INS.map(async ([type, StandIn]) => {
      await scenario(await StandIn.start()).catch((cause) => Promise.reject(new Error(`With ${type}`, { cause })));
    });
    await Promise.allSettled(runs);
    await Promise.all(runs);
  });
}

testSideBySide(
  "a schedule's long reply is split, and no part is lost or repeated when the app refuses one",
  async (app) => {
    const reply = Array.from({ length: 700 }, (_, at) => `w${at}<😀>`).join(" ");
    const gateway = await chatGateway(app, { script: () => reply });
    app.failsOn = (text) => {
      if (!text.includes("w699")) return false;
      app.failsOn = () => false;
      return true;
    };
    await gateway.run("schedules.create", { name: "digest", schedule: "@daily", message: "Report.", channel: "talk" });
    await gateway.run("schedules.run", { name: "digest" });
    const channel = async () => (await gateway.run("channels.list", {})).channels[0];
    await soon(channel).toMatchObject({
      delivery: "chat",
      pending: 1,
      last_error: expect.stringContaining("answered"),
    });
    await soon(channel).toMatchObject({ pending: 0, failed: 0 });
    expect(app.messages.length).toBeGreaterThan(1);
    expect(app.messages.map(({ text }) => text).join("")).toBe(reply);
  },
);

testSideBySide("a flood is gathered, a 429 is waited out, and another caller still gets a card", async (app) => {
  const gateway = await chatGateway(app, { limits: { approval_wait: "1ms" } });
  const [flooding, other] = [await gateway.key({ name: "flood" }), await gateway.key()];
  app.throttle();
  await Promise.all(Array.from({ length: 20 }, (_, at) => gateway.call(flooding, { at })));
  await gateway.hold(other, "not in the flood");
  expect((await shown(app, "15 more calls are waiting")).text).toContain("15 × wipe from flood");
  expect([app.messages.length, app.throttled]).toEqual([7, 1]);
});
