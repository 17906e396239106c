// Kills a real gateway while a person presses Approve and talks to an agent. The stand-ins need Vitest, so this drill is
// a test. By default it makes one kill; POSTERN_CHAT_DRILL=N makes N series of five on each app.
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { DiscordStandIn } from "@postern/testkit/chat/discord";
import { SlackStandIn } from "@postern/testkit/chat/slack";
import { TelegramStandIn } from "@postern/testkit/chat/telegram";
import { MODEL_KEY, serveModel } from "@postern/testkit/model-server";
import { expect, onTestFinished, test } from "vitest";
import { startPostern } from "../src/harness/postern.js";
import { mcp } from "../src/harness/rpc.js";
import { seededRandom, serveTools } from "../src/scripts/kill-drill.js";

const APPS = { Telegram: TelegramStandIn, Slack: SlackStandIn, Discord: DiscordStandIn };
const SERIES = Number(process.env.POSTERN_CHAT_DRILL ?? 0);
// A series stays within Telegram's 20 messages a minute.
const CASES = SERIES
  ? Array.from({ length: SERIES }, (_, seed) => Object.keys(APPS).map((name) => [name, 5, seed])).flat()
  : [["Telegram", 1, 0]];

const configOf = ({ settings, ids }, model, upstream) => `
limits.approval_wait = "1ms"
tools.up = { url = "${upstream.url}", dangerous_tools = ["wipe"] }
llm.providers = [{ name = "model", type = "openai-compatible", base_url = "${model.url}/v1", api_key = "${MODEL_KEY}" }]
agents = [{ name = "default", llm_model = "any" }]
channels = [{ name = "talk", chat_app = "ops", chat_id = "${ids.talk}" }]
[chat_apps.ops]
${Object.entries(settings)
  .map(([name, value]) => `${name} = "${value}"`)
  .join("\n")}
approvals_to = "${ids.approvals}"
approvers = { "${ids.ann}" = "ann" }`;

test.each(CASES)(
  "%s loses and repeats no decision or message through %i kills (seed %i)",
  { timeout: 180_000 },
  async (name, kills, seed) => {
    const app = await APPS[name].start();
    const { ann, talk } = app.ids;
    const [random, runs] = [seededRandom(`${name} ${seed}`), []];
    const turns = new EventEmitter();
    const model = await serveModel(async ({ said }) => {
      // The turn that the first kill waits for gets no reply.
      if (turns.emit("turn")) await once(gateway.child, "exit");
      return `Heard: ${said}`;
    });
    const upstream = await serveTools((id) => runs.push(id));
    const keyFlags = ["--scopes", "tools:call", "--tools", "*"];
    let gateway = await startPostern({ config: configOf(app, model, upstream), keyFlags });
    onTestFinished(() => gateway.stop().finally(upstream.close));
    const kill = () => Promise.all([once(gateway.child, "exit"), gateway.child.kill("SIGKILL")]);
    const showing = (text) => app.messages.filter((message) => message.text.includes(text));
    const sent = [];
    // The first kill comes as a message reaches the model, and the others at any time up to twice as late.
    let turnMs = 0;

    for (let round = 0; round < kills; round++) {
      const [id, text] = [`call ${round}`, `message ${round}`];
      const call = () =>
        mcp(`${gateway.url}/mcp`, gateway.key, "tools/call", { name: "mcp__up__wipe", arguments: { id } });
      await call();
      await expect.poll(() => showing(id).length * app.listeners).toBeGreaterThan(0);
      const [card] = showing(id);
      const { Approve } = card.buttons;
      const notices = showing("interrupted").length;

      let told = "";
      app.press(ann, card, Approve).then(
        (answer) => (told = answer),
        () => {},
      );
      const began = performance.now();
      app.say(ann, talk, text);
      sent.push(text);
      if (turnMs) await sleep(random() ** 2 * 2 * turnMs);
      else {
        await once(turns, "turn");
        turnMs = performance.now() - began;
      }
      await kill();
      const wasApproved = told === "Approved.";
      await expect.poll(() => app.listeners).toBe(0);
      gateway = await gateway.restart();
      await expect.poll(() => app.listeners).toBe(1);

      const isAnswered = () => showing(`Heard: ${text}`).length > 0 || showing("interrupted").length > notices;
      await expect.poll(isAnswered, { message: `${text} got neither a reply nor a notice` }).toBe(true);
      app.redeliver();

      if (!wasApproved) expect(await app.press(ann, card, Approve)).toMatch(/^Approved\.|already settled/);
      await expect.poll(() => card.text).toContain("Approved by ann");
      expect(runs).not.toContain(id);
      await call();
      expect(runs.filter((run) => run === id)).toEqual([id]);
    }

    app.say(ann, talk, "the last");
    await expect.poll(() => showing("Heard: the last")).toHaveLength(1);
    const turnsOf = (text) => model.requests.filter(({ said }) => said?.endsWith(text)).length;
    expect(sent.filter((text) => turnsOf(text) > 1)).toEqual([]);
    expect(runs).toHaveLength(kills);
  },
);
