import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { expect, test } from "vitest";
import { backUp, restore } from "../../dist/index.js";
import { startGateway, writeConfig } from "../support/gateway.js";

test("a restore names the keys that work, and revokes those that the old home shows to have ended", async () => {
  const old = await startGateway();
  const secrets = [];
  for (const name of ["kept", "revoked", "rotated"]) secrets.push(await old.key({ name, scopes: ["admin"] }));
  await old.run("groups.create", { name: "eng", tools: ["*"] });
  const [backup, blind, informed] = ["backup", "blind", "informed"].map((name) => join(tempFolder(), name));
  await backUp(old.home, backup, { withKey: true });
  await old.run("keys.revoke", { name: "revoked" });
  await old.run("keys.rotate", { name: "rotated" });
  await old.run("keys.update", { name: "kept", add_tools: ["!drop"] });
  await old.run("groups.update", { name: "eng", tools: [] });
  await old.close();
  for (const home of [blind, informed]) await writeConfig(home);

  expect((await restore(blind, backup, { keysFrom: false })).working.sort()).toEqual(["kept", "revoked", "rotated"]);
  await expect(restore(informed, backup, { keysFrom: tempFolder() })).rejects.toThrow("can't be read");
  expect(existsSync(join(informed, "postern.db"))).toBe(false);
  expect(await restore(informed, backup, { keysFrom: old.home })).toMatchObject({
    working: ["kept"],
    changed: ["kept", "group:eng"],
  });
  const gateway = await startGateway({ home: informed });
  const replies = await Promise.all(secrets.map((secret) => gateway.rest(secret, "GET", "/api/v1/keys")));
  expect(replies.map(({ status }) => status)).toEqual([200, 401, 401]);
});

test("by default a restore learns of ended keys from the old home, or else a later backup, and works without both", async () => {
  const [old, shelf] = [await startGateway(), tempFolder()];
  const [monday, tuesday] = [join(shelf, "monday"), join(shelf, "tuesday")];
  for (const name of ["early", "kept", "late"]) await old.key({ name });
  await backUp(old.home, monday, { withKey: true });
  await old.run("keys.revoke", { name: "early" });
  await backUp(old.home, tuesday, { withKey: true });
  await old.run("keys.revoke", { name: "late" });
  await old.close();
  const workingIn = async (home) => {
    // Restored to SQLite: on PostgreSQL the old home's database outlives its folder.
    mkdirSync(home, { recursive: true });
    writeFileSync(join(home, "postern.toml"), "");
    const { working, checkedAgainst } = await restore(home, monday);
    return [working.sort(), checkedAgainst];
  };

  expect(await workingIn(tempFolder())).toEqual([["kept"], old.home]);
  rmSync(old.home, { recursive: true });
  expect(await workingIn(old.home)).toEqual([["kept", "late"], tuesday]);
  for (const lost of [old.home, tuesday]) rmSync(lost, { recursive: true });
  expect(await workingIn(tempFolder())).toEqual([["early", "kept", "late"], undefined]);
});
