// One behaviour suite for every vendor. Each test fails if its stand-in ever refuses a request, unless it takes the fault.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { calling, inRounds } from "@postern/testkit/model-server";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { agentGateway } from "../support/agents.js";
import { noting } from "../support/gated.js";

const VENDORS = [
  { provider: "openai-responses", llm_model: "gpt-5.6" },
  { provider: "anthropic", llm_model: "claude-opus-5-5" },
  { provider: "google", llm_model: "gemini-3-pro" },
  { provider: "openrouter", llm_model: "google/gemini-3-pro" },
  { provider: "openai", llm_model: "deepseek-v4" },
];
const twoLooks = [
  { name: "look", args: { at: "a" } },
  { name: "look", args: { at: "b" } },
];
const thinkingTurn = inRounds({ thinks: true, text: "Looking.", calls: twoLooks }, { thinks: true, text: "Seen." });

describe.each(VENDORS)("$provider", ({ provider, llm_model }) => {
  const start = (script, { agent, ...more } = {}) =>
    agentGateway(script, { provider, agent: { llm_model, ...agent }, ...more });

  test("reasoning goes back with its tool calls, through a second day and a command, and a persona edit is survived", async () => {
    const gateway = await start(thinkingTurn, { agent: { reasoning_effort: "high", persona_dir: "persona" } });
    const { requests } = gateway.model;
    mkdirSync(join(gateway.home, "persona"));
    await gateway.run("skills.create", {
      agent: "default",
      name: "brief",
      description: "Brief",
      body: "Be brief.",
      triggers: ["command:brief"],
    });
    const { conversation_id, ...first } = await gateway.chat("Look");
    expect(first).toMatchObject({ status: "completed", reply: "Seen.", provider, model: llm_model });
    expect(gateway.runs).toEqual([{ at: "a" }, { at: "b" }]);
    expect(requests[1]).toMatchObject({ thoughts: 1, effort: "high", results: ["look ran", "look ran"] });

    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 86_400_000 });
    onTestFinished(() => void vi.useRealTimers());
    await gateway.chat("/brief again", { conversation_id });
    expect(requests[2].context).toContain(`Today is ${new Date().toISOString().slice(0, 10)}`);
    expect(requests[2].context).toContain("Be brief.");
    expect(requests[3]).toMatchObject({ system: requests[0].system, thoughts: 3 });

    writeFileSync(join(gateway.home, "persona/identity.md"), "You are terse.");
    expect(await gateway.chat("Once more", { conversation_id })).toMatchObject({ reply: "Seen." });
    // Only Claude binds its reasoning to the prompt.
    expect(requests[5].thoughts).toBe(provider === "anthropic" ? 1 : 5);
  });

  test("a conversation goes on when its oldest turns are trimmed", async () => {
    const gateway = await start(thinkingTurn, { agent: { max_context_tokens: 9000, tools: ["look"] } });
    const conversation_id = "long";
    for (const turn of "abc") await gateway.chat(turn.repeat(9000), { conversation_id });
    const last = gateway.model.requests.at(-1);
    expect(last.messages[0].text[0]).not.toBe("a");
    expect(last.thoughts).toBeGreaterThan(0);
  });

  test("awkward schemas are adapted, and the tool gets its own keys", async () => {
    const runs = [];
    const properties = {
      tags: { type: "array" },
      rows: { type: ["array", "string"], items: { type: "array" } },
      $filter: { type: "object", properties: { "a b": { type: "integer" } } },
      mode: { enum: [1, "two", null] },
      same: { $ref: "#/properties/tags" },
    };
    const inputSchema = { type: "object", properties, required: ["$filter"] };
    const gateway = await start(
      ({ round, tools, schemas }) => {
        const { required, properties } = schemas[tools.indexOf("query")];
        const [inner] = Object.keys(properties[required[0]].properties);
        return round > 0 ? "done" : { thinks: true, ...calling("query", { [required[0]]: { [inner]: 7 } }) };
      },
      { runs, tools: [noting(runs, "query", { effects: "read", input: z.looseObject({}).meta(inputSchema) })] },
    );
    const { reply, warnings } = await gateway.chat("Go");
    expect([reply, warnings]).toEqual(["done", undefined]);
    expect(runs).toEqual([{ $filter: { "a b": 7 } }]);
  });

  test("a validation error names an argument as the model was offered it", async () => {
    const input = z.object({ $filter: z.object({ "a b": z.int() }) });
    let path = [];
    const gateway = await start(
      ({ round, tools, schemas, results }) => {
        const { required, properties } = schemas[tools.indexOf("query")];
        path = [required[0], ...Object.keys(properties[required[0]].properties)];
        const given = [{}, { [path[0]]: { [path[1]]: "x" } }][round];
        return given ? calling("query", given) : JSON.stringify(results);
      },
      { tools: [noting([], "query", { effects: "read", input })] },
    );
    const { reply } = await gateway.chat("Go");
    expect(JSON.parse(reply)).toEqual([
      `Invalid arguments for query: ${path[0]}: required`,
      expect.stringContaining(`: ${path[0]}["${path[1]}"]: expected number`),
    ]);
  });

  test("a refused, cut or failed reply runs no call, and shows in the reply, the conversation and a schedule's run", async () => {
    const replies = { refused: { refuses: true }, max_output_tokens: { cutOff: true }, error: { errs: true } };
    const gateway = await start(({ said }) =>
      replies[said] ? { text: "Half", ...calling("look"), ...replies[said] } : "fine",
    );
    const conversation_id = "endings";
    for (const [status, words] of [
      ["refused", "refused this request"],
      ["max_output_tokens", "was cut off"],
    ]) {
      const turn = await gateway.chat(status, { conversation_id });
      expect(turn).toMatchObject({ status, reply: expect.stringMatching(`^Half\n\n.*${words}`) });
      expect((await gateway.messages(conversation_id)).at(-1)).toMatchObject({
        ending: status,
        content: expect.stringContaining(words),
      });
    }
    // Where an error is an event that tells of an outage, it is retried, which has its own tests.
    if (provider !== "anthropic" && provider !== "openai-responses") {
      await expect(gateway.chat("error", { conversation_id })).rejects.toThrow("ended with the finish reason");
      expect((await gateway.messages(conversation_id)).at(-1)).toMatchObject({
        ending: "error",
        content: expect.stringMatching(/^Half\n\n.*failed/),
      });
    }
    expect(await gateway.chat("more", { conversation_id })).toMatchObject({ status: "completed", reply: "fine" });

    await gateway.run("schedules.create", { name: "daily", schedule: "@daily", message: "refused" });
    await gateway.run("schedules.run", { name: "daily" });
    await expect
      .poll(async () => (await gateway.run("schedules.runs", { name: "daily" })).runs)
      .toMatchObject([{ status: "failed", detail: expect.stringContaining("refused") }]);
    expect(gateway.runs).toEqual([]);
  });

  test("a conversation goes on after a refusal, and can be compacted, though the filter reads the whole prompt", async () => {
    const gateway = await start(
      ({ said, round, body }) => {
        if (said === "forbidden" && round === 0) return { thinks: true, ...calling("save", { at: "a" }) };
        const isRefused = /forbidden|save ran/.test(JSON.stringify(body));
        return isRefused ? { refuses: true, text: "forbidden", ...calling("look", { at: "forbidden" }) } : "fine";
      },
      { agent: { session_tier: "autonomous" } },
    );
    const conversation_id = "filtered";
    await gateway.chat("before", { conversation_id });
    expect(await gateway.chat("forbidden", { conversation_id })).toMatchObject({ status: "refused" });
    expect(await gateway.chat("after", { conversation_id })).toMatchObject({ status: "completed" });
    const { messages } = gateway.model.requests.at(-1);
    expect(messages[0].text).toBe("before");
    expect(messages[3].calls).toMatchObject([{ name: "save", args: { at: "a" } }]);
    expect((await gateway.messages(conversation_id))[2].content).toBe("forbidden");
    await gateway.run("sessions.compact", { conversation_id });
  });

  test("thinking is counted and costed, an error gives its cause, and a broken stream is asked for again", async () => {
    let isBroken = true;
    const replies = {
      think: () => ({ text: "Yes", usage: { input: 1000, cached: 400, output: 10, thinking: 2000 } }),
      bad: () => ({ status: 400, message: "The real cause" }),
      who: () => ({ unknownModel: true }),
      broken: () => {
        const reply = isBroken ? { text: "half", ...calling("look"), broken: "end" } : "whole";
        isBroken = false;
        return reply;
      },
    };
    const prices = { [llm_model]: { input: 2, cached_input: 0.5, output: 10 } };
    const gateway = await start(({ said }) => replies[said](), { prices });
    expect(await gateway.chat("think")).toMatchObject({
      input_tokens: 1000,
      cached_tokens: 400,
      output_tokens: 2010,
      cost_usd: 0.0215,
    });
    await expect(gateway.chat("bad")).rejects.toThrow(/HTTP 400: .*The real cause/);
    await expect(gateway.chat("who")).rejects.toThrow(`does not know the model "${llm_model}"`);
    expect(await gateway.chat("broken")).toMatchObject({ reply: "whole" });
    expect(gateway.runs).toEqual([]);
  });
});
