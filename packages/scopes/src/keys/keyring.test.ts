import { readFileSync } from "node:fs";
import { openPostgresStore, openSqliteStore, type Store } from "@postern/store";
import { tempFile } from "@postern/testkit/folders";
import { lacksPostgres } from "@postern/testkit/postgres";
import { storeFixtures } from "@postern/testkit/stores";
import { expect, onTestFinished, test, vi } from "vitest";
import { Keyring } from "./keyring.js";

const { emptyDatabase } = storeFixtures({ openSqliteStore, openPostgresStore });
const ACCESS = { scopes: ["tools:call"] } as const;

async function keyringOn(database: Store | string) {
  const keys = await Keyring.open(database);
  const ended: string[] = [];
  keys.events.on("ended", ({ name }) => ended.push(name));
  onTestFinished(() => keys.close());
  return { keys, ended };
}

test("a key outlasts a restart, has no tools by default, and its secret is not stored", async () => {
  const file = tempFile();
  const first = await Keyring.open(file);
  const { secret } = await first.create("ide", ACCESS);
  await first.close();
  expect(readFileSync(file, "latin1")).not.toContain(secret);
  const { keys } = await keyringOn(file);
  expect(keys.authenticate(secret)).toMatchObject({ name: "ide", tools: [], roles: [] });
  expect(keys.authenticate(`${secret}x`)).toEqual({ rejected: "unknown key" });
});

test("rotating keeps the principal, and revoking frees the name", async () => {
  const { keys, ended } = await keyringOn(tempFile());
  const made = await keys.create("ide", ACCESS);
  await expect(keys.create("ide", ACCESS)).rejects.toMatchObject({ code: "conflict" });
  const rotated = await keys.rotate("ide");
  expect(keys.authenticate(made.secret)).toEqual({ rejected: "unknown key" });
  expect(keys.authenticate(rotated.secret)).toBe(made.principal);
  await keys.revoke("ide");
  expect(keys.authenticate(rotated.secret)).toMatchObject({ rejected: "revoked key" });
  expect(ended).toEqual(["ide", "ide"]);
  expect((await keys.create("ide", ACCESS)).principal.id).not.toBe(made.principal.id);
});

test.skipIf(lacksPostgres)("another replica's revocation ends a key, and its use of one does not", async () => {
  const { open } = await emptyDatabase("postgres");
  const store = await open();
  const [here, there] = [await keyringOn(store), await keyringOn(await open())];
  const { secret } = await there.keys.create("ide", ACCESS);
  await store.catchUp();
  there.keys.authenticate(secret);
  await there.keys.close();
  await here.keys.refreshLastUsed();
  expect([here.keys.list()[0]?.row.last_used_at, here.ended]).toEqual([expect.any(Number), []]);
  await there.keys.revoke("ide");
  await store.catchUp();
  expect(here.keys.authenticate(secret)).toMatchObject({ rejected: "revoked key" });
  expect(here.ended).toEqual(["ide"]);
});

test("a file has one keyring at a time, so that none can miss a revocation", async () => {
  const file = tempFile();
  const first = await Keyring.open(file);
  const { secret } = await first.create("ide", ACCESS);
  await expect(Keyring.open(file)).rejects.toThrow("Another keyring has");
  await first.close();
  const { keys } = await keyringOn(file);
  await keys.revoke("ide");
  expect([first.authenticate(secret), keys.authenticate(secret)]).toMatchObject([
    { rejected: "unknown key" },
    { rejected: "revoked key" },
  ]);
});

test.each([
  ["ide", { scopes: ["tools:cal"] }, 'Did you mean "tools:call"'],
  ["", ACCESS, "name: use up to 64"],
  ["oidc:ada", ACCESS, "name: use up to 64"],
  ["ide", { ...ACCESS, tools: "read_*" }, "tools: expected array"],
  ["ide", { ...ACCESS, rate_limit: "5/m" }, 'unknown key "rate_limit"'],
])("the key %j with %j is refused", async (name, access, why) => {
  const { keys } = await keyringOn(tempFile());
  await expect(keys.create(name, access)).rejects.toThrow(why);
  expect(keys.list()).toEqual([]);
});

test("keys made in one millisecond are listed in the order of their making, also after a restart", async () => {
  const file = tempFile();
  const names = [..."hgfedcba"];
  const first = await Keyring.open(file);
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now());
  await Promise.all(names.map((name) => first.create(name, ACCESS))).finally(() => clock.mockRestore());
  await first.close();
  expect((await keyringOn(file)).keys.list().map(({ row }) => row.name)).toEqual(names);
});
