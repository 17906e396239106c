import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { copyDatabase } from "@postern/server";
import { tempFolder } from "@postern/testkit/folders";
import { databaseToml, lacksPostgres, tempDatabase } from "@postern/testkit/postgres";
import { queryPostgres } from "@postern/testkit/postgres-server";
import { describe, expect, onTestFinished, test } from "vitest";
import { rowsAt } from "../../../server/test/support/database.js";
import { startGateway } from "../../../server/test/support/gateway.js";
import { gatewayWithEveryRow } from "../../../server/test/support/rows-of-every-kind.js";
import { postern } from "../support/cli.js";

const setUrl = (home, url) => writeFileSync(join(home, "postern.toml"), url ? databaseToml(url) : "");

/** By table, each row as text, without what only one kind of database has. */
async function comparable(place) {
  const { shared_records, ...tables } = await rowsAt(place);
  const textOf = ({ search_text, ...row }) => JSON.stringify(row);
  tables.schema_versions = tables.schema_versions.filter(({ owner }) => owner !== "replicas");
  return Object.fromEntries(Object.entries(tables).map(([table, rows]) => [table, rows.map(textOf).sort()]));
}

async function stoppedHome() {
  const gateway = await startGateway();
  await gateway.key({ name: "old" });
  await gateway.close();
  return gateway.home;
}

describe.skipIf(lacksPostgres)("db copy", () => {
  test("moves every row to PostgreSQL, where all still works, and a backup brings every row back", async () => {
    const first = await gatewayWithEveryRow();
    const [{ home }, url] = [first, await tempDatabase()];
    const original = await comparable(join(home, "postern.db"));
    const { schema_versions, ...counts } = Object.fromEntries(
      Object.entries(original).map(([table, { length }]) => [table, length]),
    );
    expect(Object.keys(counts).filter((table) => counts[table] === 0)).toEqual([]);

    setUrl(home, url);
    expect(await postern(home, "db", "copy", "--json")).toMatchObject({ status: 0, stderr: "", json: counts });
    expect(readdirSync(home).filter((name) => name.startsWith("postern.db"))).toEqual(["postern.db.copied"]);
    expect(await comparable(url)).toEqual(original);

    const [backup, restored] = [join(tempFolder(), "backup"), tempFolder()];
    expect(await postern(home, "backup", backup, "--with-key")).toMatchObject({ status: 0, stderr: "" });
    expect(await comparable(join(backup, "postern.db"))).toEqual(original);
    setUrl(restored, undefined);
    expect(await postern(restored, "restore", backup)).toMatchObject({ status: 0, stderr: "" });

    await first.expectWorking(await first.restart({ database: { url } }));
    await first.expectWorking(await first.restart({ home: restored }));
  });

  test("is refused with no URL, while the gateway runs, and into a database that has rows", async () => {
    const [{ home, close }, url] = [await startGateway(), await tempDatabase()];
    await expect(copyDatabase(home)).rejects.toThrow("Set database.url");
    await expect(copyDatabase(home, url)).rejects.toThrow("Stop the gateway first");
    await close();
    await (await startGateway({ config: { database: { url } } })).close();
    const before = await comparable(url);
    await expect(copyDatabase(home, url)).rejects.toThrow("not empty");
    expect([await comparable(url), existsSync(join(home, "postern.db"))]).toEqual([before, true]);
  });

  test("must come between the two databases, as no gateway starts without what the other has", async () => {
    const [home, url] = [await stoppedHome(), await tempDatabase()];
    await expect(startGateway({ home, config: { database: { url } } })).rejects.toThrow("Run: postern db copy");
    await copyDatabase(home, url);
    await expect(copyDatabase(home, url)).rejects.toThrow("There is no postern.db");
    await expect(startGateway({ home })).rejects.toThrow("was copied to PostgreSQL");
    rmSync(join(home, "postern.db.copied"));
    const gateway = await startGateway({ home, config: { database: { url } } });
    expect(await gateway.run("keys.list")).toMatchObject([{ name: "old" }]);
  });

  test("says what is wrong with a URL, and never shows its password", async () => {
    const [home, url] = [await stoppedHome(), await tempDatabase()];
    const { host, pathname } = new URL(url);
    await queryPostgres(url, `create database ${pathname.slice(1)}_ascii encoding 'SQL_ASCII' template template0`);
    onTestFinished(() => queryPostgres(url, `drop database ${pathname.slice(1)}_ascii with (force)`));
    for (const [bad, complaint] of [
      [`postgres://postern:hunter2@${host}/absent`, `${host}/absent: database "absent" does not exist`],
      [`postgres://${host}${pathname}?user=stranger&password=hunter2`, 'role "stranger" does not exist'],
      [`postgres://postern:hunter2@${host}${pathname}_ascii`, "its encoding is SQL_ASCII, and UTF8 is needed"],
      [`postgres://postern:a@${host}/hunter2@${host}${pathname}`, "Percent-encode"],
      [`postgres://postern:hunter2/@${host}${pathname}`, "Percent-encode"],
      [`mysql://postern:hunter2@${host}${pathname}`, "postgres://"],
    ]) {
      const { message } = await copyDatabase(home, bad).catch((error) => error);
      expect([message, message.includes("hunter2")]).toEqual([expect.stringContaining(complaint), false]);
    }
    setUrl(home, `postgres://postern:hunter2/@${host}${pathname}`);
    const { status, stdout, stderr } = await postern(home, "db", "copy");
    expect([status > 0, stderr]).toEqual([true, expect.stringContaining("database.url")]);
    expect(stdout + stderr).not.toContain("hunter2");
  });
});
