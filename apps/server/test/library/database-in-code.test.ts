import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { databaseToml, lacksPostgres, tempDatabase } from "@postern/testkit/postgres";
import { expect, test } from "vitest";
import { backUp, fetchFromStoredState, rotateSecretKey } from "../../dist/index.js";
import { homeAt } from "../../dist/operations.js";
import { startGateway } from "../support/gateway.js";

test.skipIf(lacksPostgres)("a home whose database was given in code is never worked on through another", async () => {
  const home = homeAt(tempFolder());
  const stale = homeAt(tempFolder());
  await (await startGateway({ home: stale.root, config: { database: {} } })).close();
  copyFileSync(stale.secretKey, home.secretKey);
  const url = await tempDatabase();
  // The key alone would make it a home that has lost its database.
  writeFileSync(home.state, "new\n");
  const gateway = await startGateway({ home: home.root, config: { database: { url } } });
  await gateway.key({ name: "ada" });
  await gateway.close();

  const listKeys = () => fetchFromStoredState(home, new Request("http://localhost/api/v1/keys"));
  const backup = join(tempFolder(), "backup");
  async function expectRefusals() {
    for (const work of [() => backUp(home.root, backup), () => rotateSecretKey(home.root), listKeys])
      await expect(work()).rejects.toThrow("Set database.url");
  }
  copyFileSync(stale.database, home.database);
  await expectRefusals();
  rmSync(home.database);
  await expectRefusals();
  writeFileSync(home.config, databaseToml(await tempDatabase()));
  await expectRefusals();

  await backUp(home.root, backup, { databaseUrl: url });
  writeFileSync(home.config, databaseToml(url));
  expect(await (await listKeys()).json()).toMatchObject([{ name: "ada" }]);
});
