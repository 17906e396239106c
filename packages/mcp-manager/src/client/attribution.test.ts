import { OPERATOR } from "@postern/core";
import { type Caller, Json, Meta } from "@postern/mcp-wire";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Attribution, type Call, callOf } from "./attribution.js";

const ELICIT = "elicitation/create";

let attribution: Attribution;
beforeEach(() => {
  vi.useFakeTimers({ toFake: ["performance", "setTimeout", "clearTimeout"] });
  attribution = new Attribution();
});
afterEach(() => void vi.useRealTimers());

const sessionless = {
  principal: OPERATOR,
  via: "mcp",
  sequence: { isCounted: true },
  capabilities: Json.of({ elicitation: {} }),
} as unknown as Caller;
const paramsOf = (tool: string, client = "editor") => Json.of({ name: tool, _meta: { [Meta.clientInfo]: client } });

function begin(tool: string, client?: string, caller = sessionless): Call {
  const sequence = client === "other" ? { isCounted: true } : caller.sequence;
  const call = callOf({ ...caller, sequence }, paramsOf(tool, client));
  attribution.begin(call);
  return call;
}

test("one client's slow question, just after its previous call, is held back once and then goes at once", async () => {
  attribution.end(begin("list"), "answered");
  const first = begin("deploy");
  vi.advanceTimersByTime(1000);
  expect(attribution.listener()).toBe(first);
  const held = attribution.asker(ELICIT);
  await vi.advanceTimersByTimeAsync(5000);
  expect(await held).toBe(first);
  attribution.end(first, "answered");

  const second = begin("deploy");
  vi.advanceTimersByTime(1000);
  expect(attribution.asker(ELICIT)).toBe(second);
});

test("a session's slow question is not held back for its own previous call", () => {
  const caller = { ...sessionless, sequence: undefined, session: { inUse: true, hasEnded: false } } as Caller;
  attribution.end(begin("list", undefined, caller), "answered");
  const call = begin("deploy", undefined, caller);
  vi.advanceTimersByTime(1000);
  expect(attribution.asker(ELICIT)).toBe(call);
});

const CALL_AGAIN = { message: expect.stringContaining("Call again") };
const inSession = (session: object) => ({ ...sessionless, sequence: undefined, session }) as Caller;

test.each([
  ["another sessionless client", () => begin("list", "other"), "answered"],
  ["a session that has ended", () => begin("list", "editor", inSession({ hasEnded: true })), "answered"],
  ["a cancelled call with the same clientInfo", () => begin("list"), "cancelled"],
] as const)("what may come from %s reaches nobody, however prompt and whatever the tool", (_, earlier, outcome) => {
  const known = begin("deploy");
  expect(attribution.asker(ELICIT)).toBe(known);
  attribution.end(known, "answered");
  attribution.end(earlier(), outcome);
  begin("deploy");
  expect([attribution.listener(), attribution.asker(ELICIT)]).toMatchObject([undefined, CALL_AGAIN]);
});

test("a tool's first call waits for another client's late messages, and one that has asked nothing does not", () => {
  attribution.end(begin("list", "other"), "answered");
  const waits = () => ["deploy", "list"].map((tool) => attribution.mustWait(sessionless, paramsOf(tool), true));
  expect(waits()).toEqual([true, false]);
  vi.advanceTimersByTime(5001);
  expect(waits()).toEqual([false, false]);
});

test("once a server has asked after a call had ended, calls with the same clientInfo count as different clients", () => {
  attribution.end(begin("list"), "answered");
  attribution.asker(ELICIT);
  attribution.end(begin("list"), "answered");
  expect(attribution.mustWait(sessionless, paramsOf("deploy"), true)).toBe(true);
  begin("deploy");
  expect(attribution.asker(ELICIT)).toMatchObject(CALL_AGAIN);
});

test("a server that logs between calls is not heard by a later client, however long after", () => {
  const first = { inUse: true, hasEnded: false };
  attribution.end(begin("watch", "editor", inSession(first)), "answered");
  vi.advanceTimersByTime(1000);
  expect(attribution.listener()).toBe(first);
  first.hasEnded = true;
  vi.advanceTimersByTime(60_000);
  begin("list", "editor", inSession({ inUse: true, hasEnded: false }));
  expect(attribution.listener()).toBeUndefined();
});

test("a line just behind a reply does not cost a client its log lines once it has restarted", () => {
  const first = { inUse: true, hasEnded: false };
  attribution.end(begin("build", "editor", inSession(first)), "answered");
  expect(attribution.listener()).toBe(first);
  first.hasEnded = true;
  vi.advanceTimersByTime(60_000);
  const call = begin("build", "editor", inSession({ inUse: true, hasEnded: false }));
  expect(attribution.listener()).toBe(call);
});

test("a call that awaits its client's answer may ask again, so another client's call is not asked meanwhile", () => {
  begin("deploy", "other").asking++;
  attribution.asker(ELICIT);
  begin("deploy");
  expect(attribution.asker(ELICIT)).toMatchObject(CALL_AGAIN);
});

test("a call that is told to call again waits until the other client's call is long past, and is then asked", () => {
  attribution.end(begin("list", "other"), "answered");
  const refused = begin("deploy");
  vi.advanceTimersByTime(1000);
  expect(attribution.asker(ELICIT)).toMatchObject({ message: expect.stringContaining("Call again") });
  attribution.end(refused, "answered");

  expect(attribution.mustWait(sessionless, paramsOf("deploy"), false)).toBe(true);
  vi.advanceTimersByTime(5001);
  expect(attribution.mustWait(sessionless, paramsOf("deploy"), false)).toBe(false);
  const again = begin("deploy");
  vi.advanceTimersByTime(1000);
  expect(attribution.asker(ELICIT)).toBe(again);
});

test("a tool that has asked goes on taking turns, though a later call of it asks nothing", () => {
  const asking = begin("deploy");
  expect(attribution.asker(ELICIT)).toBe(asking);
  attribution.end(asking, "answered");
  attribution.end(begin("deploy"), "answered");
  begin("list");
  expect(attribution.mustWait(sessionless, paramsOf("deploy"), false)).toBe(true);
});

test("a question is refused if the call ends while it is held back, where ids do not tell clients apart", async () => {
  attribution.end(begin("list"), "answered");
  const call = begin("deploy");
  vi.advanceTimersByTime(1000);
  const held = attribution.asker(ELICIT);
  attribution.end(call, "answered");
  expect(await held).toMatchObject({ message: expect.stringContaining("only during that client's call") });
});

test("a slow question is refused however long ago another client called, until its tool has drawn one twice", () => {
  attribution.end(begin("watch", "editor", inSession({ hasEnded: true })), "answered");
  vi.advanceTimersByTime(600_000);
  const second = inSession({ inUse: true, hasEnded: false });
  const first = begin("deploy", "editor", second);
  vi.advanceTimersByTime(1000);
  expect([attribution.asker(ELICIT), attribution.asker(ELICIT)]).toMatchObject([CALL_AGAIN, CALL_AGAIN]);
  attribution.end(first, "answered");
  const again = begin("deploy", "editor", second);
  vi.advanceTimersByTime(1000);
  expect(attribution.asker(ELICIT)).toBe(again);
});

test("a server that asks outside calls puts no slow question to a later client, even from a tool that asks", () => {
  const earlier = begin("deploy", "editor", inSession({ hasEnded: true }));
  expect(attribution.asker(ELICIT)).toBe(earlier);
  attribution.end(earlier, "answered");
  attribution.asker(ELICIT);
  vi.advanceTimersByTime(600_000);
  begin("deploy", "editor", inSession({ inUse: true, hasEnded: false }));
  vi.advanceTimersByTime(1000);
  expect(attribution.asker(ELICIT)).toMatchObject({ message: expect.stringContaining("a key of its own") });
});

test.each([
  ["are not numbers", undefined],
  ["repeat", { isCounted: false }],
])("each call whose ids %s may be another window's", (_, sequence) => {
  const caller = { ...sessionless, sequence } as Caller;
  attribution.end(begin("list", "editor", caller), "answered");
  expect(attribution.mustWait(caller, paramsOf("deploy"), true)).toBe(true);
  const early = begin("deploy", "editor", caller);
  expect(attribution.asker(ELICIT)).toMatchObject(CALL_AGAIN);
  attribution.end(early, "answered");
  vi.advanceTimersByTime(5001);
  const waited = begin("deploy", "editor", caller);
  expect(attribution.asker(ELICIT)).toBe(waited);
});
