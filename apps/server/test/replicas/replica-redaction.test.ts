import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { lacksPostgres } from "@postern/testkit/postgres";
import { expect, test } from "vitest";
import { startReplicas } from "../support/replicas.js";

test.skipIf(lacksPostgres)("a marker that one replica gave out is refused by another", async () => {
  const api = await serveHttp(({ headers }, response) => sendJson(response, `Sent: ${headers.authorization}`));
  const { a, b } = await startReplicas();
  await a.run("credentials.create", { name: "cred", type: "bearer", hosts: ["127.0.0.1"], value: "the-token" });
  await a.run("toolkits.create", { name: "kit" });
  const tool = { name: "save", toolkit_id: "kit", function_name: api.url, credential_provider_name: "cred" };
  await a.run("tools.register", tool);
  const key = await a.key();

  const text = await a.say(key, "save", {});
  expect(text).toContain("Sent: Bearer [redacted]");
  expect(await a.say(key, "save", {})).toBe(text);
  expect(await b.say(key, "save", { text })).toContain("save was not called: its arguments hold [redacted]");
  expect(api.requests).toHaveLength(2);
});
