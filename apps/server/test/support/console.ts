import { fileURLToPath } from "node:url";
import { startIssuer } from "@postern/testkit/issuer";
import { noting } from "./gated.js";
import { startGateway } from "./gateway.js";

export const CONSOLE_FILES = fileURLToPath(new URL("../../../console/dist", import.meta.url));

/** A gateway that serves the console, with the tool `look` and the dangerous tool `wipe`, whose calls don't wait. */
export async function consoleGateway({ config, limits, tools = [], ...options } = {}) {
  const runs = [];
  const gateway = await startGateway({
    console: CONSOLE_FILES,
    ...options,
    config:
      typeof config === "string"
        ? config
        : { ...config, limits: { approval_wait: "1ms", shutdown_timeout: "1ms", ...limits } },
    tools: [
      noting(runs, "look", { effects: "read" }),
      noting(runs, "wipe", { effects: ["write", "destructive"], dangerous: true }),
      ...tools,
    ],
  });
  return { ...gateway, runs };
}

/** Its issuer knows "ada", who may decide approvals, and "eve", who is in no group. */
export async function gatewayWithIssuer() {
  const issuer = await startIssuer({ people: { ada: { groups: ["oncall"] }, eve: { groups: [] } } });
  const groups = [{ name: "oncall", scopes: ["approvals:read", "approvals:write"] }];
  const config = { auth: { oidc: { issuer: issuer.url, client_id: "console", groups } } };
  const gateway = await consoleGateway({ config });
  issuer.addClient({ client_id: "console", redirect_uris: [`${gateway.url}/api/v1/oauth/callback`] });
  return { ...gateway, issuer, config };
}
