import { expect, onTestFinished, test, vi } from "vitest";
import { ChatError } from "./chat-api.js";
import { Outbox } from "./outbox.js";

const { signal } = new AbortController();

/** A clock that only the outbox's own waits move. */
function outboxWith(post) {
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const api = { perMinute: () => 20, post: async (chat) => post(now, chat) };
  return new Outbox(api, async (ms) => {
    now += ms;
  });
}

test("after a short burst a chat gets a message a second, and no more in a minute than it takes", async () => {
  const outbox = outboxWith((now) => Math.round(now / 1000));
  const seconds = await Promise.all(Array.from({ length: 22 }, () => outbox.post("chat", { text: "x" }, signal)));
  expect(seconds).toEqual([0, 0, 0, 0, 0, 0, ...Array.from({ length: 14 }, (_, at) => at + 1), 60, 60]);
});

test("when the app asks for a long pause, that chat's posts fail at once and other chats' go on", async () => {
  const asked = [];
  const outbox = outboxWith((_, chat) => {
    asked.push(chat);
    if (chat === "busy") throw new ChatError("rate_limited", "429", 600_000);
  });
  for (const text of ["first", "second"])
    await expect(outbox.post("busy", { text }, signal)).rejects.toMatchObject({ retryAfterMs: 600_000 });
  await outbox.post("quiet", { text: "x" }, signal);
  expect(asked).toEqual(["busy", "quiet"]);
});
