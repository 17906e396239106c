import { randomBytes } from "node:crypto";
import { type AuditEntry, defaultLimits, OPERATOR, silentLogger } from "@postern/core";
import type { Piece } from "@postern/mcp-wire";
import { expect, onTestFinished, test, vi } from "vitest";
import { SendQueue } from "./send-queue.js";
import { UnreadReplies } from "./unread-replies.js";

const MIB = 2 ** 20;
const limits = { ...defaultLimits(), large_calls_memory: 4 * MIB };

function queueOf(unread: UnreadReplies, id: string, pieces: Piece[]): SendQueue {
  const queue = new SendQueue(unread.watcherFor({ ...OPERATOR, id }), () => {});
  onTestFinished(() => queue.close());
  for (const piece of pieces) queue.push(piece);
  return queue;
}

function drain(queue: SendQueue): Buffer {
  const slices: Buffer[] = [];
  for (let piece = queue.take(); piece !== undefined; piece = queue.take()) {
    slices.push(Buffer.from(piece as Buffer));
  }
  return Buffer.concat(slices);
}

test("a burst of replies stays within each key's half of the budget and the whole, and every byte arrives in order", () => {
  const unread = new UnreadReplies({ limits, logger: silentLogger });
  const [first, second] = [randomBytes(MIB), randomBytes(MIB - 7)];
  const pieces = [first, "é,", second];
  const byKey = ["a", "b", "c"].map((id) => Array.from({ length: 4 }, () => queueOf(unread, id, pieces)));
  const mibOf = (queues: SendQueue[]) => Math.round(queues.reduce((sum, { inMemory }) => sum + inMemory, 0) / MIB);
  expect(byKey.map(mibOf)).toEqual([2, 2, 0]);

  const whole = Buffer.concat([first, Buffer.from("é,"), second]);
  for (const queue of byKey.flat()) expect(drain(queue).equals(whole)).toBe(true);
});

test("a reply that can't be written to disk still arrives", () => {
  vi.stubEnv("TMPDIR", "/no/such/folder");
  onTestFinished(() => void vi.unstubAllEnvs());
  const reply = randomBytes(3 * MIB);
  const queue = queueOf(new UnreadReplies({ limits, logger: silentLogger }), "a", [reply]);
  expect([queue.inMemory, drain(queue).equals(reply)]).toEqual([reply.length, true]);
});

test("a call that is refused for unread replies is audited", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const rows: AuditEntry[] = [];
  const audit = { recordRefusal: async (entry: AuditEntry) => rows.push(entry) };
  const unread = new UnreadReplies({ limits, logger: silentLogger, audit });
  queueOf(unread, OPERATOR.id, [Buffer.alloc(3 * MIB)]);
  vi.advanceTimersByTime(1000);
  const request = { category: "tool_call", name: "fill", via: "mcp" } as const;
  expect(() => unread.checkRoom(OPERATOR, () => request)).toThrow("large_calls_memory");
  expect(rows).toMatchObject([{ ...request, status: "denied", principal: OPERATOR }]);
});
