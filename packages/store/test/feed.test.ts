import { once } from "node:events";
import { connect, createServer } from "node:net";
import { Cancellation, PosternError } from "@postern/core";
import { queryPostgres } from "@postern/testkit/postgres-server";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openPostgresStore } from "../dist/index.js";
import { replicas } from "./support/replicas.js";
import { emptyDatabase, lacksPostgres, NOTES } from "./support/stores.js";

describe.skipIf(lacksPostgres)("replicas on PostgreSQL", () => {
  test("that start together on an empty database run each step once", async () => {
    const { open } = await emptyDatabase("postgres");
    const step = vi.fn(NOTES.migrations[0]);
    const stores = await Promise.all(Array.from({ length: 5 }, () => open()));
    await Promise.all(stores.map((store) => store.migrate([{ ...NOTES, migrations: [step] }])));
    expect(step).toHaveBeenCalledOnce();
  });

  test("are never stale after catching up, while both write", async () => {
    const [a, b] = await replicas();
    async function rounds(writer, reader, key) {
      for (let value = 0; value < 250; value++) {
        await writer.put(key, value);
        await reader.store.catchUp();
        expect(reader.copy.get(key)).toBe(value);
      }
    }
    await Promise.all(["1", "2", "3", "4"].flatMap((key) => [rounds(a, b, `a${key}`), rounds(b, a, `b${key}`)]));
  });

  test("hear of each row that another or a person changes, but not of their own, quiet or undone changes", async () => {
    const [a, b] = await replicas();
    const heardBy = async ({ store, loads }) => {
      await store.catchUp();
      return loads.splice(0).flatMap((keys) => keys ?? []);
    };
    const key = 'odd\0"\uffff😀';
    await a.put(key, 1);
    expect([await heardBy(a), await heardBy(b)]).toEqual([[], [key]]);

    await a.db.updateTable("notes").set({ seen: 1 }).execute();
    const transaction = await a.db.startTransaction().execute();
    await transaction.deleteFrom("notes").execute();
    await transaction.rollback().execute();
    expect(await heardBy(b)).toEqual([]);

    await a.db.updateTable("notes").set({ key: "renamed" }).execute();
    await heardBy(b);
    expect([...b.copy]).toEqual([["renamed", 1]]);
    await queryPostgres(a.url, "notify postern_changes, 'nonsense'; delete from notes");
    expect([await heardBy(a), await heardBy(b), b.copy.size]).toEqual([["renamed"], ["renamed"], 0]);
  });

  test("lose no change that is made from a watcher's copy", async () => {
    const all = await replicas(3);
    const increment = ({ watcher, copy, put }) =>
      watcher.run(async () => {
        const value = (copy.get("count") ?? 0) + 1;
        await put("count", value);
        copy.set("count", value);
      });
    await Promise.all(all.flatMap((replica) => Array.from({ length: 30 }, () => increment(replica))));
    expect(await all[0].db.selectFrom("notes").select("value").execute()).toEqual([{ value: 90 }]);
  });

  test("that lose their feed refuse to catch up until it is back, and then have what they missed", async () => {
    const [a, b] = await replicas();
    await a.put("gone", 1);
    await b.store.catchUp();
    const allow = (allowed) =>
      queryPostgres(
        new URL("postgres", a.url).href,
        `alter database ${new URL(a.url).pathname.slice(1)} allow_connections ${allowed}`,
      );
    await a.db.connection().execute(async (db) => {
      await allow(false);
      await b.cutFeed();
      await db.updateTable("notes").set({ key: "missed", value: 2 }).execute();
    });
    for (let tries = 0; tries < 2; tries++) await expect(b.store.catchUp()).rejects.toThrow("can't be reached");

    await allow(true);
    await expect.poll(() => b.store.catchUp().then(() => [...b.copy])).toEqual([["missed", 2]]);
    expect(b.logs).toEqual([expect.stringContaining("can't be reached"), "The database is back"]);
    await a.put("later", 3);
    await b.store.catchUp();
    expect(b.copy.get("later")).toBe(3);
  });

  test("can close though the database has fallen silent", async () => {
    const url = new URL((await emptyDatabase("postgres")).url);
    const [port, sockets] = [Number(url.port), []];
    const relay = createServer({ allowHalfOpen: true }, (near) => {
      const far = connect(port, url.hostname);
      near.pipe(far).pipe(near);
      sockets.push(...[near, far].map((socket) => socket.on("error", () => {})));
    });
    await once(relay.listen(0, url.hostname), "listening");
    onTestFinished(() => {
      relay.close();
      for (const socket of sockets) socket.destroy();
    });
    url.port = relay.address().port;
    const store = await openPostgresStore(url.href);
    await store.catchUp();
    for (const socket of sockets) socket.unpipe().resume();
    await store.close();
    await expect(store.catchUp()).rejects.toThrow("closed");
  });

  test("wait for each other's locks, and can give up", async () => {
    const [a, b] = await replicas();
    const held = await a.locks.tryTake("job");
    expect(await b.locks.tryTake("job")).toBeUndefined();
    const [cancellation, work] = [new Cancellation(), vi.fn()];
    const [impatient, patient] = [b.locks.with("job", work, cancellation), b.locks.with("job", () => "done")];
    cancellation.cancel(new PosternError("cancelled", "Enough."));
    await expect(impatient).rejects.toThrow("Enough.");
    await held.release();
    expect([await patient, work.mock.calls]).toEqual(["done", []]);
  });

  test("are told of a lock that is lost with the feed, which is then free, and its work is taken over", async () => {
    const [a, b] = await replicas();
    const takeOver = vi.fn(async () => {});
    a.store.onReplicaLost(takeOver);
    const held = await a.locks.tryTake("job");
    await a.cutFeed();
    await expect.poll(() => held.lost.reason).toMatchObject({ code: "unavailable" });
    expect(await b.locks.tryTake("job")).toBeDefined();
    await held.release();
    expect(await a.locks.tryTake("job")).toBeUndefined();
    await b.store.close();
    expect(await a.locks.with("job", () => "mine")).toBe("mine");
    await expect.poll(() => takeOver).toHaveBeenCalled();
  });
});
