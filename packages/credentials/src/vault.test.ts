import { openPostgresStore, openSqliteStore } from "@postern/store";
import { tempFile } from "@postern/testkit/folders";
import { storeFixtures } from "@postern/testkit/stores";
import { expect, test } from "vitest";
import { Providers } from "./providers.js";
import { Vault } from "./vault.js";

const { emptyStore } = storeFixtures({ openSqliteStore, openPostgresStore });

test("a sealed value opens only in its own context, and only its key opens the database", async () => {
  const store = await emptyStore();
  const vault = await Vault.open({ store, keyFile: tempFile() });
  const sealed = await vault.seal({ token: "open/sesame" }, "row 1");
  expect(sealed).not.toContain("sesame");
  expect(vault.unseal(sealed, "row 1")).toEqual({ token: "open/sesame" });
  expect(() => vault.unseal(sealed, "row 2")).toThrow("damaged");
  await expect(Vault.open({ store, keyFile: tempFile(), key: "ab".repeat(32) })).rejects.toThrow("is not the key");
});

test("after a rotation the stored secrets open with the new key, and the old one is refused", async () => {
  const options = { store: await emptyStore(), keyFile: tempFile() };
  const [oldKey, newKey] = ["ab".repeat(32), "cd".repeat(32)];
  const vault = await Vault.open({ ...options, key: oldKey });
  await (await Providers.open({ ...options, vault })).create("crm", { type: "bearer", value: "open/sesame" });
  expect(await vault.rotate(newKey)).toBe(1);
  await expect(Vault.open({ ...options, key: oldKey })).rejects.toMatchObject({ code: "secret_key" });
  const providers = await Providers.open({ ...options, vault: await Vault.open({ ...options, key: newKey }) });
  expect(providers.get("crm").settings.value).toBe("open/sesame");
});
