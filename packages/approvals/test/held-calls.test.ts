import { OPERATOR } from "@postern/core";
import { expect, test } from "vitest";
import { KEY, openFixture } from "./fixture.js";

test("a dangerous call is held, and an approval runs exactly that call once, even after a restart", async () => {
  const before = await openFixture();
  expect(await before.call("save")).toBe("done");
  expect(await before.call("wipe", { path: "a" })).toContain("needs approval");
  await expect(before.decide("approved", undefined, KEY)).rejects.toThrow("can't decide it");
  await before.decide("approved");
  expect(before.runs).toEqual(["save"]);

  const { call, runs } = await before.restart();
  expect(await call("wipe", { path: "b" })).toContain("needs approval");
  await Promise.all([call("wipe", { path: "a" }), call("wipe", { path: "a" })]);
  expect(await call("wipe", { path: "a" })).toContain("needs approval");
  expect(runs).toEqual(["wipe"]);
});

test("a denial gives the caller its reason, and repeats of the call ask nobody", async () => {
  const { call, decide, pending, runs } = await openFixture();
  await call("wipe");
  await decide("denied", "Not today");
  for (const text of [await call("wipe"), await call("wipe")]) expect(text).toMatch(/denied by .*Not today/);
  expect([await pending(), runs]).toEqual([[], []]);
});

test("a rule approves only its caller's calls, closes their held ones, and lasts until it is removed", async () => {
  const { call, rules, pending, runs } = await openFixture();
  await call("wipe");
  const { id } = await rules.add({ action: "approve", caller: "ide", tools: ["wi*"], expiresAt: null });
  expect(await call("wipe")).toBe("done");
  expect(await pending()).toEqual([]);
  expect(await call("wipe", {}, { ...KEY, id: "key_2", name: "other" })).toContain("needs approval");
  await rules.remove(id);
  expect(await call("wipe")).toContain("needs approval");
  expect(runs).toEqual(["wipe"]);
});

test("untrusted content taints a key with that policy, so that only its local reads run, even after a restart", async () => {
  const careful = { ...KEY, approval: "tainted" } as const;
  const before = await openFixture();
  for (const tool of ["save", "browse", "look"]) expect(await before.call(tool, {}, careful)).toBe("done");

  const { call } = await before.restart();
  for (const tool of ["save", "browse"]) expect(await call(tool, {}, careful)).toContain("last from browse");
  expect(await call("look", {}, careful)).toBe("done");
  expect(await call("save", {}, { ...careful, id: "key_2" })).toBe("done");
});

test("the emergency stop cancels running work and refuses every call until it is released, even after a restart", async () => {
  const before = await openFixture();
  const reasons: string[] = [];
  before.stop.onPull(({ code }) => reasons.push(code));
  await before.stop.pull(OPERATOR, "A drill");
  expect(reasons).toEqual(["halted"]);

  const { call, stop, runs } = await before.restart();
  expect(stop.current).toMatchObject({ reason: "A drill" });
  expect(await call("look")).toContain("emergency stop");
  await stop.release();
  expect(await call("save")).toBe("done");
  expect(runs).toEqual(["save"]);
});
