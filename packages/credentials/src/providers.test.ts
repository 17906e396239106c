import { openPostgresStore, openSqliteStore } from "@postern/store";
import { tempFile } from "@postern/testkit/folders";
import { storeFixtures } from "@postern/testkit/stores";
import { expect, test } from "vitest";
import { Providers } from "./providers.js";
import { Vault } from "./vault.js";

const { emptyStore } = storeFixtures({ openSqliteStore, openPostgresStore });

async function withCrm(): Promise<Providers> {
  const store = await emptyStore();
  const providers = await Providers.open({ store, vault: await Vault.open({ store, keyFile: tempFile() }) });
  await providers.create("crm", { type: "header", header: "X-Key", value: "first-secret", hosts: ["*.crm.test"] });
  return providers;
}

test("a secret is added only to requests for its hosts", async () => {
  const crm = (await withCrm()).get("crm");
  const sendTo = (url: string) =>
    crm.send({ method: "GET", url: new URL(url), headers: {} }, async ({ headers }) => ({ status: 200, headers }));
  expect((await sendTo("https://api.crm.test/")).headers).toEqual({ "x-key": "first-secret" });
  await expect(sendTo("https://other.test/")).rejects.toThrow("may not be sent to other.test");
});

test("an update keeps the other settings, and the old secret is still scrubbed", async () => {
  const providers = await withCrm();
  const scrubber = providers.scrubberOf("crm");
  const updated = await providers.update("crm", { value: "second-secret" });
  expect((await updated.credentials()).headers).toEqual({ "x-key": "second-secret" });
  expect(scrubber?.().text("first-secret second-secret")).toBe("[redacted] [redacted]");
  await providers.remove("crm");
  expect(() => providers.get("crm")).toThrow('no credential provider "crm"');
});
