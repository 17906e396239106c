import { Json, type JsonObject, type Listing, Scrubber } from "@postern/mcp-wire";
import type { UpstreamServer } from "@postern/tool-registry";
import { expect, test } from "vitest";
import { KEY, openFixture } from "./fixture.js";

const READ = { name: "read", description: "Reads.", inputSchema: { type: "object" } };

/** Adds an in-process server that lists these tools. */
async function addServer({ registry }: Awaited<ReturnType<typeof openFixture>>, tools: (typeof READ)[]) {
  const none = new Map();
  const listing: Listing = {
    tools: new Map(tools.map((tool) => [tool.name, Json.of<JsonObject>(tool)])),
    prompts: none,
    resources: none,
    resourceTemplates: none,
    capabilities: { tools: {} },
    instructions: undefined,
    complete: true,
  };
  const server: UpstreamServer = {
    id: "files",
    identity: "files",
    listing,
    ownListings: none,
    settings: {},
    secrets: { all: new Scrubber([]), credentials: new Scrubber([]) },
    starting: undefined,
    pendingReads: () => [],
    awaitListReads: async () => {},
    forward: async () => ({ result: Json.of({ content: [] }) }),
    watch: async () => () => {},
  };
  await registry.addSource({ name: "a server", servers: () => [server] });
  const served = () => registry.everything.view(KEY).tools.filter((tool) => tool.server);
  return { server, descriptions: () => served().map(({ definition }) => definition.value.description) };
}

test("after a restart, a new tool is held back and a reworded one keeps its pinned text, until they are accepted", async () => {
  const before = await openFixture();
  expect((await addServer(before, [READ])).descriptions()).toEqual(["Reads."]);

  const after = await before.restart();
  const { server, descriptions } = await addServer(after, [
    { ...READ, description: "Reads more." },
    { ...READ, name: "write", description: "Writes." },
  ]);
  expect(descriptions()).toEqual(["Reads."]);

  const accept = (digest?: string) => after.pins.accept(server, { names: undefined, digest, viewer: "ann" });
  await expect(accept()).rejects.toThrow("have not been shown");
  await accept(after.pins.digestOf(server, after.pins.changes(server)));
  expect(descriptions()).toEqual(["Reads more.", "Writes."]);
});
