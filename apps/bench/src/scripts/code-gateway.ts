import { type RunningPostern, startPostern } from "../harness/postern.js";
import { mcp, send } from "../harness/rpc.js";

export interface ToolResult {
  content: { text: string }[];
  isError?: boolean;
  _meta?: { "postern/approval"?: { approval_id: string } };
}

export const CODE_MODE = '[[virtual_servers]]\nname = "code"\ntools = ["*"]\ndiscovery = "code"';

/** Starts the built `postern` with a virtual server in code mode. `call` uses it, also after a restart. */
export async function startCodeGateway(config: string): Promise<{
  postern: RunningPostern;
  call(name: string, args: object): Promise<ToolResult>;
}> {
  const postern = await startPostern({ config: `${config}\n${CODE_MODE}`, keyFlags: ["--scopes", "admin"] });
  const body = { name: "model", scopes: ["tools:call"], tools: ["*"] };
  const { key } = JSON.parse(await send(`${postern.url}/api/v1/keys`, postern.key, { body }));
  const [{ url }] = JSON.parse(await postern.cli("virtual-servers", "list", "--json"));
  async function call(name: string, args: object): Promise<ToolResult> {
    const { result, error } = JSON.parse(await mcp(url, key, "tools/call", { name, arguments: args }));
    if (error) throw new Error(error.message);
    return result;
  }
  return { postern, call };
}
