import { operationsOn } from "@postern/core";
import { SECRET_FIELDS, serverView } from "@postern/mcp-manager/operations";
import { type InstallerServices, installInput, upgradeInput, upgradeView } from "./operation-types.js";

export type { InstallerServices, Variable } from "./operation-types.js";

const defineOperation = operationsOn<InstallerServices>();

export const installOperations = [
  defineOperation({
    name: "servers.install",
    description: "Install a server from npm, PyPI or the MCP Registry at a pinned version, and add it.",
    scope: "admin",
    input: installInput,
    output: serverView,
    http: { method: "POST", path: "/api/v1/servers/install", status: 201, streams: true },
    cli: { arguments: ["source"], files: ["server_json"] },
    writeOnly: [...SECRET_FIELDS.filter((field) => field !== "url"), "secrets", "variables", "server_json"],
    handler: async (...given) => (await import("./install-server.js")).installServer(...given),
  }),
  defineOperation({
    name: "servers.upgrade",
    description: "Move an installed server to another version, and show how its tools differ from their pins.",
    scope: "admin",
    input: upgradeInput,
    output: upgradeView,
    http: { method: "POST", path: "/api/mcp/servers/{id}/upgrade", streams: true },
    cli: { arguments: ["id", "version"] },
    live: true,
    writeOnly: ["variables"],
    handler: async (...given) => (await import("./upgrade-server.js")).upgradeServer(...given),
  }),
] as const;
