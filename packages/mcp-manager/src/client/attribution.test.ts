import { OPERATOR } from "@postern/core";
import { type Caller, Json, Meta } from "@postern/mcp-wire";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Attribution, type Call, callOf } from "./attribution.js";

let attribution: Attribution;
beforeEach(() => {
  vi.useFakeTimers({ toFake: ["performance", "setTimeout", "clearTimeout"] });
  attribution = new Attribution();
});
afterEach(() => void vi.useRealTimers());

const sessionless = {
  principal: OPERATOR,
  via: "mcp",
  capabilities: Json.of({ elicitation: {} }),
} as unknown as Caller;
const paramsOf = (tool: string, client = "editor") => Json.of({ name: tool, _meta: { [Meta.clientInfo]: client } });

function begin(tool: string, client?: string, caller = sessionless): Call {
  const call = callOf(caller, paramsOf(tool, client));
  attribution.begin(call);
  return call;
}

test("one client's slow question, just after its previous call, is held back once and then goes at once", async () => {
  attribution.end(begin("list"), "answered");
  const first = begin("deploy");
  vi.advanceTimersByTime(1000);
  expect(attribution.listener()).toBe(first);
  const held = attribution.asker();
  await vi.advanceTimersByTimeAsync(5000);
  expect(await held).toBe(first);
  attribution.end(first, "answered");

  const second = begin("deploy");
  vi.advanceTimersByTime(1000);
  expect(attribution.asker()).toBe(second);
});

test("a session's slow question is not held back for its own previous call", () => {
  const caller = { ...sessionless, session: { inUse: true, hasEnded: false } } as Caller;
  attribution.end(begin("list", undefined, caller), "answered");
  const call = begin("deploy", undefined, caller);
  vi.advanceTimersByTime(1000);
  expect(attribution.asker()).toBe(call);
});

test("a prompt question goes to its call though another client's call has just ended", () => {
  attribution.end(begin("list", "other"), "answered");
  const call = begin("deploy");
  vi.advanceTimersByTime(400);
  expect([attribution.listener(), attribution.asker()]).toEqual([call, call]);
});

test("a call that is told to call again waits until the other client's call is long past, and is then asked", () => {
  attribution.end(begin("list", "other"), "answered");
  const refused = begin("deploy");
  vi.advanceTimersByTime(1000);
  expect(attribution.asker()).toMatchObject({ message: expect.stringContaining("Call again") });
  attribution.end(refused, "answered");

  expect(attribution.wouldBeAmbiguous(sessionless, paramsOf("deploy"))).toBe(true);
  vi.advanceTimersByTime(5001);
  expect(attribution.wouldBeAmbiguous(sessionless, paramsOf("deploy"))).toBe(false);
  const again = begin("deploy");
  vi.advanceTimersByTime(1000);
  expect(attribution.asker()).toBe(again);
});

test("a tool that has asked goes on taking turns, though a later call of it asks nothing", () => {
  const asking = begin("deploy");
  expect(attribution.asker()).toBe(asking);
  attribution.end(asking, "answered");
  attribution.end(begin("deploy"), "answered");
  begin("list");
  expect(attribution.wouldBeAmbiguous(sessionless, paramsOf("deploy"))).toBe(true);
});
