import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { callTool, connectClient, textOf } from "@postern/testkit/clients";
import { startGateway } from "./gateway.js";

/** A gateway that serves its management tools, at `endpoint`. */
export async function startManaged({ settings, config, ...options } = {}) {
  const api = { ...config?.api, mcp_server: { enabled: true, ...settings } };
  const gateway = await startGateway({ ...options, config: { ...config, api } });
  const endpoint = `${gateway.url}/api/v1/mcp`;
  return {
    ...gateway,
    endpoint,
    /** A real client that has listed the tools, and so checks each result against its schema. */
    async manager(era, scopes = ["admin"], keyInput = {}) {
      const client = await connectClient(era, endpoint, await gateway.key({ scopes, ...keyInput }));
      const { tools } = await client.listTools();
      /** Gives the structured result, or throws the tool's own complaint. */
      const call = async (name, args) => {
        const result = await callTool(client, name, args);
        if (result.isError) throw new Error(textOf(result));
        return result.structuredContent;
      };
      return { client, tools, call };
    },
  };
}

export function putFiles(home, files) {
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), contents);
  }
}
