import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { RealServer } from "../real-server.js";

export const memory: RealServer = {
  name: "memory",
  package: "@modelcontextprotocol/server-memory",
  version: "2026.8.31",
  script: "dist/index.js",
  setUp: ({ folder }) => ({ env: { MEMORY_FILE_PATH: join(folder, "memory.jsonl") }, strict: { write: [folder] } }),
  async work(session, { folder }) {
    const entities = ["billing", "ledger"].map((name) => ({ name, entityType: "service", observations: ["is new"] }));
    const relations = [{ from: "billing", to: "ledger", relationType: "writes to" }];
    const observe = (entityName: string) => ({ observations: [{ entityName, contents: ["rotates its token daily"] }] });
    await session.call("create_entities", { entities }, /ledger/);
    await session.subscribe("memory://knowledge-graph");
    await session.expectNotification("resources/updated", () =>
      session.call("create_relations", { relations }, /writes/),
    );
    await session.call("add_observations", observe("billing"), /daily/);
    await session.callInVain("add_observations", observe("nothing"), /not found/);
    await session.call("search_nodes", { query: "token" }, /billing/);
    await session.list("resources", /knowledge-graph/);
    await session.read("memory://knowledge-graph", /writes to/);

    // What the server keeps in its file is common to its callers, even when each has a process of its own.
    const second = await session.anotherCaller();
    await second.call("delete_entities", { entityNames: ["ledger"] }, /deleted/);
    await session.call("read_graph", {}, /"relations":\[\]/);
    session.observe("memory.jsonl on disk", readFileSync(join(folder, "memory.jsonl"), "utf8"));
  },
};
