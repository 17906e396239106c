import { tempFolder } from "@postern/testkit/folders";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { expect, test } from "vitest";
import { createGateway, defineTool, z } from "../../dist/index.js";
import { startGateway, writeConfig } from "../support/gateway.js";

test("a stored tool never replaces the host's tool of the same name, even a disabled one", async () => {
  const [home, api] = [tempFolder(), await serveHttp((_, response) => sendJson(response, "{}"))];
  await writeConfig(home);
  // As the CLI does with the gateway stopped, when it knows nothing of the host's tools.
  const offline = await createGateway({ home });
  await offline.run("toolkits.create", { name: "Kit" });
  for (const name of ["refund", "wipe", "other"])
    await offline.run("tools.register", { name, toolkit_id: "kit", function_name: `${api.url}/${name}` });
  await offline.close();

  const tools = ["refund", "wipe"].map((name) =>
    defineTool({ name, description: name, input: z.object({}), effects: "read", handler: () => "the host's" }),
  );
  const gateway = await startGateway({ home, tools, config: { disabled_tools: ["wipe"] } });
  const key = await gateway.key();
  const call = (name) => gateway.rest(key, "POST", "/mcp/tools/call", { name, arguments: {} });
  expect((await call("refund")).json.content).toEqual([{ type: "text", text: "the host's" }]);
  for (const name of ["wipe", "@kit/refund", "@kit/wipe"]) expect((await call(name)).status, name).toBe(404);
  await call("other");
  expect(api.requests.map(({ url }) => url)).toEqual(["/other"]);
  expect(gateway.logs.map(({ message }) => message)).toContainEqual(
    expect.stringContaining('"refund" of the toolkits'),
  );
});
