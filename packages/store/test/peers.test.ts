import { Cancellation, PosternError } from "@postern/core";
import { queryPostgres } from "@postern/testkit/postgres-server";
import { describe, expect, test } from "vitest";
import { replicas, signal } from "./support/replicas.js";
import { lacksPostgres } from "./support/stores.js";

const LARGE = "é\0😀".repeat(100_000);
const LATER = Date.now() + 3_600_000;

/** Has a replica take a question and never answer it. Gives that question's cancellation, once it is asked. */
function stalling({ peers }) {
  const asked = signal();
  peers.on("stall", (_, { cancellation }) => new Promise(() => asked.fire(cancellation)));
  return asked.fired;
}

describe.skipIf(lacksPostgres)("peers", () => {
  test("are all told, in the order sent, whatever the size, and past a notice that is not theirs", async () => {
    const all = await replicas(3);
    const heard = all.map(() => []);
    for (const [at, { peers }] of all.entries()) peers.on("news", (body) => heard[at].push(body));
    await queryPostgres(all[0].url, "notify postern_all, 'nonsense'");
    const bodies = [1, LARGE, { two: 2 }, ...Array.from({ length: 20 }, (_, at) => "x".repeat(5780 + 10 * at))];
    await Promise.all(bodies.map((body) => all[0].peers.tell("news", body)));
    await expect.poll(() => heard.map(({ length }) => length)).toEqual([0, bodies.length, bodies.length]);
    expect(heard).toEqual([[], bodies, bodies]);
  });

  test("answer with events and then a value, or with an error that keeps its code", async () => {
    const [a, b] = await replicas();
    b.peers.on("echo", async (body, { emit }) => {
      await Promise.all([emit(body), emit("second")]);
      return body;
    });
    b.peers.on("refuse", () => Promise.reject(new PosternError("conflict", "No.")));
    const events = [];
    expect(await a.peers.ask(b.peers.id, "echo", LARGE, { onEvent: (event) => events.push(event) })).toBe(LARGE);
    expect(events).toEqual([LARGE, "second"]);
    await expect(a.peers.ask(b.peers.id, "refuse")).rejects.toMatchObject({ code: "conflict", message: "No." });
    await expect(a.peers.ask("0123456789ab", "echo")).rejects.toMatchObject({ code: "not_found" });
  });

  test("are all asked, but for the asker, one with no handler, and one that goes", async () => {
    const [a, b, silent, leaving] = await replicas(4);
    expect((await a.peers.others()).sort()).toEqual([b, silent, leaving].map(({ peers }) => peers.id).sort());
    for (const { peers } of [a, b]) peers.on("stall", () => peers.id);
    silent.peers.on("stall", () => "stopped")();
    const [asked, answers] = [stalling(leaving), a.peers.askAll("stall")];
    await asked;
    await leaving.store.close();
    expect(await answers).toEqual([b.peers.id]);
  });

  test("stop work that the asker has given up", async () => {
    const [a, b] = await replicas();
    const [asked, cancellation] = [stalling(b), new Cancellation()];
    const answer = a.peers.ask(b.peers.id, "stall", {}, { cancellation });
    const theirs = await asked;
    cancellation.cancel(new PosternError("cancelled", "Enough."));
    await expect(answer).rejects.toThrow("Enough.");
    await expect.poll(() => theirs.reason).toMatchObject({ code: "cancelled" });
  });

  test.each(["asks", "answers"])("end a question on both sides when the one that %s loses touch", async (who) => {
    const [a, b] = await replicas();
    const [asked, answer] = [stalling(b), a.peers.ask(b.peers.id, "stall").catch((error) => error)];
    const theirs = await asked;
    await (who === "asks" ? a : b).cutFeed();
    // It is back at once, so the other may never see it absent.
    await expect.poll(() => Promise.all([a.store.catchUp(), b.store.catchUp()])).toBeDefined();
    expect(await answer).toMatchObject({ code: "outcome_unknown" });
    await expect.poll(() => theirs.reason).toMatchObject({ code: "outcome_unknown" });
  });
});

describe.skipIf(lacksPostgres)("a shared record", () => {
  test("takes every update from any replica, outlasts its maker, and is followed until it is removed", async () => {
    const [a, b, c] = await replicas(3);
    await a.peers.records.create("count", 0, LATER);
    const seen = [];
    await c.peers.records.follow("count", (value) => seen.push(value));
    expect(seen).toEqual([0]);
    const increment = ({ peers }) => peers.records.update("count", (value) => value + 1);
    await Promise.all(Array.from({ length: 20 }, (_, at) => increment(at % 2 ? a : b)));
    await a.store.close();
    await c.store.catchUp();
    expect(seen.at(-1)).toBe(20);

    await b.peers.records.remove("count");
    await increment(b);
    await c.store.catchUp();
    await b.peers.records.create("count", 99, LATER);
    await c.store.catchUp();
    expect(seen.slice(-2)).toEqual([20, undefined]);
  });

  test("is gone once it expires, and its life can be made longer but not shorter", async () => {
    const [{ peers, db }] = await replicas(1);
    const { records } = peers;
    for (const key of ["expired", "extended"]) await records.create(key, key, 1);
    await records.extend("extended", LATER);
    await records.extend("extended", 2);
    expect([await records.read("expired"), await records.read("extended")]).toEqual([undefined, "extended"]);
    await records.sweep();
    expect(await db.selectFrom("shared_records").select("key").execute()).toEqual([{ key: "extended" }]);
  });
});
