import { execFileSync } from "node:child_process";
import {
  chmodSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { onPostgres } from "@postern/testkit/postgres";
import { expect, test } from "vitest";
import { backUp, restore } from "../../dist/index.js";
import { startGateway } from "../support/gateway.js";
import { putFiles } from "../support/management.js";

const newPath = () => join(tempFolder(), "new");

async function backedUp(options) {
  const gateway = await startGateway();
  await gateway.run("credentials.create", { name: "cred", type: "bearer", value: "the-token" });
  const backup = newPath();
  await backUp(gateway.home, backup, options);
  return { ...gateway, backup };
}

test("a strict server's folder is restored without its pipes, and a running gateway's token and sandboxes are not", async () => {
  const { home } = await startGateway();
  const [backup, restored] = [newPath(), newPath()];
  putFiles(home, { "sandbox-data/server-s/notes": "kept", "postern.running/launch-1/rules": "" });
  execFileSync("mkfifo", [join(home, "sandbox-data/server-s/pipe")]);
  await backUp(home, backup, { withKey: existsSync(join(home, "secret.key")) });
  putFiles(restored, { "postern.toml": "" });
  await restore(restored, backup);

  expect(readdirSync(join(restored, "sandbox-data/server-s"))).toEqual(["notes"]);
  expect(["postern.token", "postern.running"].filter((name) => existsSync(join(backup, name)))).toEqual([]);
});

test("a backup has the home's files but for the key and a process's own, and follows a linked folder", async () => {
  const { home } = await startGateway({ config: "# mine" });
  const [elsewhere, backup] = [tempFolder(), newPath()];
  putFiles(elsewhere, { "shared.md": "text" });
  putFiles(home, { "functions/f.mjs": "code", "children.new": "", "secret.key.new": "key" });
  symlinkSync(elsewhere, join(home, "skills"));
  await backUp(home, backup);

  const names = [
    "functions",
    "functions/f.mjs",
    "postern.db",
    "postern.origin",
    "postern.toml",
    "skills",
    "skills/shared.md",
  ];
  expect(readdirSync(backup, { recursive: true }).sort()).toEqual(names);
  rmSync(join(elsewhere, "shared.md"));
  expect(readFileSync(join(backup, "skills/shared.md"), "utf8")).toBe("text");
  expect(statSync(backup).mode & 0o777).toBe(0o700);
});

test("a backup overwrites nothing, stays out of the home, and needs a home", async () => {
  const { home, backup } = await backedUp();
  const link = newPath();
  symlinkSync(home, link);
  await expect(backUp(home, backup)).rejects.toThrow("already exists");
  for (const path of [home, link]) await expect(backUp(home, join(path, "a/b"))).rejects.toThrow("outside the home");
  await expect(backUp(tempFolder(), newPath())).rejects.toMatchObject({ code: "not_found" });
  await expect(backUp(home, join(backup, "postern.db/under"))).rejects.toThrow("The backup failed");
});

test("a restore without the right key leaves the home as it was", async () => {
  const { backup } = await backedUp();
  const home = newPath();
  await expect(restore(home, backup)).rejects.toThrow("needs the secret key");
  expect(existsSync(home)).toBe(false);
  putFiles(home, { "secret.key": "3c".repeat(32) });
  await expect(restore(home, backup)).rejects.toThrow("needs the secret key");
  expect(readdirSync(home)).toEqual(["secret.key"]);
});

test("a restore fills a shared volume that is empty, and leaves it empty if it fails", async () => {
  const gateway = await startGateway({ config: "" });
  await gateway.run("credentials.create", { name: "cred", type: "bearer", value: "the-token" });
  putFiles(gateway.home, { "skills/brief.md": "Be brief." });
  const [backup, home, volume] = [newPath(), tempFolder(), tempFolder()];
  await backUp(gateway.home, backup);
  symlinkSync(volume, join(home, "skills"));
  putFiles(home, { "postern.toml": "" });
  await expect(restore(home, backup)).rejects.toThrow("needs the secret key");
  expect(readdirSync(volume)).toEqual([]);
  cpSync(join(gateway.home, "secret.key"), join(home, "secret.key"));
  await restore(home, backup);
  expect(readdirSync(volume)).toEqual(["brief.md"]);
});

test("a damaged backup is refused, and leaves nothing", async () => {
  const { backup } = await backedUp({ withKey: true });
  const whole = readFileSync(join(backup, "postern.db"));
  const half = whole.length / 2;
  for (const bytes of ["", "not a database", whole.subarray(0, half), Buffer.from(whole).fill(7, half)]) {
    const [copy, home] = [newPath(), tempFolder()];
    cpSync(backup, copy, { recursive: true });
    writeFileSync(join(copy, "postern.db"), bytes);
    await expect(restore(home, copy)).rejects.toThrow(/damaged|Can't read the database/);
    expect(readdirSync(home)).toEqual([]);
  }
});

test("a restore never overwrites a home, and makes the secrets private again", async () => {
  const { backup, home, close } = await backedUp({ withKey: true });
  await close();
  await expect(restore(home, backup)).rejects.toThrow("already has");
  expect(await (await startGateway({ home })).run("credentials.show", { name: "cred" })).toMatchObject({
    name: "cred",
  });

  const [secrets, restored] = [["postern.db", "secret.key"], newPath()];
  putFiles(restored, { "postern.toml": "# On SQLite" });
  for (const name of secrets) chmodSync(join(backup, name), 0o644);
  await restore(restored, backup);
  expect(secrets.map((name) => statSync(join(restored, name)).mode & 0o777)).toEqual([0o600, 0o600]);
  expect(readFileSync(join(restored, "postern.toml"), "utf8")).toBe("# On SQLite");
});

test("a restore is refused in a home that a gateway is using", async () => {
  const { backup, home } = await backedUp();
  const before = readdirSync(home);
  await expect(restore(home, backup)).rejects.toThrow("A gateway is using");
  expect(readdirSync(home)).toEqual(before);
});

if (onPostgres) {
  test("a restore into a database that has rows is refused, and leaves nothing", async () => {
    const { backup } = await backedUp({ withKey: true });
    const home = newPath();
    await expect(restore(home, backup)).rejects.toThrow("not empty");
    expect(existsSync(home)).toBe(false);
  });
}
