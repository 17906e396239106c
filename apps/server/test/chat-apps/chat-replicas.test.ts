import { DiscordStandIn } from "@postern/testkit/chat/discord";
import { lacksPostgres } from "@postern/testkit/postgres";
import { expect, test } from "vitest";
import { chatAppsOf, STAND_INS, shown, soon } from "../support/chat-apps.js";
import { databaseLink, startReplicas } from "../support/replicas.js";

test.skipIf(lacksPostgres).each(STAND_INS)(
  "%s: one replica holds the connection, a press there completes a call at another, and that one takes over",
  async (_, StandIn) => {
    const app = await StandIn.start();
    const { a, b: standby, query, runs } = await startReplicas({ limits: { approval_wait: "45s" } });
    a.config.chat_apps = chatAppsOf(app);
    await a.run("reload", {});
    await soon(() => app.listeners).toBe(1);
    standby.config.chat_apps = chatAppsOf(app);
    await standby.run("reload", {});
    const key = await a.key();

    const [first, second] = ["first", "second"].map((what) => standby.say(key, "wipe", { what }));
    const cards = [await shown(app, '"first"'), await shown(app, '"second"')];
    expect(await app.press(app.ids.ann, cards[0], cards[0].buttons.Approve)).toBe("Approved.");
    expect(await first).toBe("wipe ran");
    await soon(() => query("select 1 from chat_posts where shown like 'A call%'")).toHaveLength(1);
    expect([app.listeners, app.conflicts ?? 0]).toEqual([1, 0]);

    const [asked, { Approve }] = [app.requests.length, cards[1].buttons];
    await a.close();
    const isConnecting = ({ url }) => /getMe|connections.open|gateway/.test(url);
    await soon(() => app.requests.slice(asked).some(isConnecting) && app.listeners).toBe(1);
    expect(await app.press(app.ids.ann, cards[1], Approve)).toBe("Approved.");
    expect(await second).toBe("wipe ran");
    await soon(() => cards.filter(({ text }) => text.includes("Approved by ann"))).toHaveLength(2);
    expect([app.messages.length, runs.length]).toEqual([2, 2]);
  },
);

test.skipIf(lacksPostgres)(
  "a replica that loses its database lets go of the connection, and takes it again",
  async () => {
    const [app, link] = [await DiscordStandIn.start(), databaseLink()];
    const { a, b } = await startReplicas({ routeOfB: link.route });
    b.config.chat_apps = chatAppsOf(app);
    await b.run("reload", {});
    await soon(() => app.listeners).toBe(1);
    await a.say(await a.key(), "wipe", { what: "held" });
    const card = await shown(app, '"held"');
    link.cut();
    await soon(() => app.listeners).toBe(0);
    link.mend();
    await soon(() => app.listeners).toBe(1);
    expect(await app.press(app.ids.ann, card, card.buttons.Approve)).toBe("Approved.");
  },
);
