import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { callTool, ERAS, textOf } from "@postern/testkit/clients";
import { tempFolder } from "@postern/testkit/folders";
import { attentive } from "@postern/testkit/questions";
import { expect, test } from "vitest";
import { relayTo, subscribe } from "../support/relay.js";

const npmServer = (name, ...args) => ({
  settings: {
    command: process.execPath,
    args: [createRequire(import.meta.url).resolve(`@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
  },
});

/** Each tool of server-everything, with arguments and a part of its result. */
const TOOLS = {
  echo: [{ message: "héllo" }, "Echo: héllo"],
  "get-annotated-message": [{ messageType: "error" }, '"priority":1'],
  "get-env": [{}, "MARKER"],
  "get-resource-links": [{ count: 2 }, '"uri":"mcp.up+demo://'],
  "get-resource-reference": [{}, '"uri":"mcp.up+demo://'],
  "get-roots-list": [{}, "file:///projects/atlas"],
  "get-structured-content": [{ location: "Chicago" }, '"structuredContent":{"temperature"'],
  "get-sum": [{ a: 2, b: 3 }, "is 5"],
  "get-tiny-image": [{}, "image/png"],
  "gzip-file-as-resource": [{ name: "a.gz", data: "data:text/plain,squeezed" }, "resource_link"],
  "toggle-simulated-logging": [{}, "Started"],
  "toggle-subscriber-updates": [{}, "Started"],
  "trigger-elicitation-request": [{}, "Ada"],
  "trigger-long-running-operation": [{ duration: 0.02, steps: 2 }, "completed"],
  "trigger-sampling-request": [{ prompt: "Why?" }, "Because."],
  "trigger-url-elicitation": [{ url: "https://example.com/consent" }, "User completed"],
  "simulate-research-query": [{ topic: "python", ambiguous: true }, "snake"],
};

test("all of server-everything works through the prefixed endpoint, in both eras", async () => {
  // Side by side, because its research tool takes four seconds.
  await Promise.all(
    ERAS.map(async (era) => {
      const gateway = await relayTo(npmServer("everything"), { env: { MARKER: "set" } });
      const person = attentive({
        elicitation: { action: "accept", content: { name: "Ada", interpretation: "snake" } },
      });
      const client = await gateway.connect(era, person);
      const { resources } = await client.listResources();
      await subscribe(client, resources[0].uri);

      const listed = (await client.listTools()).tools.map(({ name }) => name);
      expect(listed.sort()).toEqual(["app_version", ...Object.keys(TOOLS).map((name) => `mcp__up__${name}`)].sort());
      const results = {};
      for (const [name, [args, part]] of Object.entries(TOOLS)) {
        results[name] = await callTool(client, `mcp__up__${name}`, args);
        expect(JSON.stringify(results[name]), `${era} ${name}`).toContain(part);
        expect(results[name].isError, `${era} ${name}`).toBeFalsy();
      }
      await expect
        .poll(() => person.heard)
        .toContainEqual(
          expect.objectContaining({
            method: "notifications/resources/updated",
            params: expect.objectContaining({ uri: resources[0].uri }),
          }),
        );

      const read = async (uri) => (await client.readResource({ uri })).contents[0];
      const zipped = await read(results["gzip-file-as-resource"].content[0].uri);
      expect(gunzipSync(Buffer.from(zipped.blob, "base64")).toString()).toBe("squeezed");
      const links = results["get-resource-links"].content.filter(({ uri }) => uri);
      const { resourceTemplates } = await client.listResourceTemplates();
      const expanded = resourceTemplates.map(({ uriTemplate }) => ({ uri: uriTemplate.replace("{resourceId}", "7") }));
      expect([resources.length, links.length, expanded.length]).toEqual([7, 2, 2]);
      for (const { uri } of [...resources, ...links, ...expanded]) expect((await read(uri)).uri).toBe(uri);

      const prompts = {
        "simple-prompt": [{}, "simple prompt"],
        "args-prompt": [{ city: "Oslo" }, "Oslo"],
        "completable-prompt": [{ department: "Sales", name: "Eve" }, "Eve"],
        "resource-prompt": [{ resourceType: "Text", resourceId: "3" }, '"uri":"mcp.up+demo://'],
      };
      expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual(
        Object.keys(prompts).map((name) => `mcp__up__${name}`),
      );
      for (const [name, [args, part]] of Object.entries(prompts)) {
        expect(JSON.stringify(await client.getPrompt({ name: `mcp__up__${name}`, arguments: args }))).toContain(part);
      }
      const complete = async (ref, name, value) =>
        (await client.complete({ ref, argument: { name, value } })).completion.values;
      expect(await complete({ type: "ref/prompt", name: "mcp__up__completable-prompt" }, "department", "En")).toEqual([
        "Engineering",
      ]);
      expect(
        await complete({ type: "ref/resource", uri: resourceTemplates[0].uriTemplate }, "resourceId", "4"),
      ).toEqual(["4"]);
    }),
  );
});

test.each(["shared", "key"])(
  'server-filesystem keeps its folder when a client offers other roots, with isolation = "%s"',
  async (isolation) => {
    const [configured, offered] = [realpathSync(tempFolder()), realpathSync(tempFolder())];
    const gateway = await relayTo(npmServer("filesystem", configured), { isolation });

    for (const era of ERAS) {
      const person = attentive({ roots: { roots: [{ uri: pathToFileURL(offered).href }] } });
      const client = await gateway.connect(era, person, await gateway.key());
      expect(textOf(await callTool(client, "mcp__up__list_allowed_directories"))).toContain(configured);
      expect(textOf(await callTool(client, "mcp__up__list_directory", { path: offered }))).toContain("Access denied");
      expect(person.asked).toEqual([]);
    }
  },
);
