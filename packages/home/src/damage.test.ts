import { openSqliteStore } from "@postern/store";
import { tempFolder } from "@postern/testkit/folders";
import { expect, test } from "vitest";
import { databaseFault } from "./damage.js";
import { homeAt } from "./layout.js";

test("a database that can't be reached is not reported as damaged", async () => {
  const home = homeAt(tempFolder());
  const store = openSqliteStore(home.database);
  await store.migrate([]);
  const database = { store, vault: { unseal: () => "" } };
  expect(await databaseFault(home, database)).toBeUndefined();
  await store.close();
  expect(await databaseFault(home, database)).toMatch(/^It could not be checked: /);
});
