import { httpUrl, type LimitsOf, timeout } from "@postern/core";
import { z } from "zod";

/** The `[install]` table. */
export const installSchema = z.strictObject({
  registry_url: httpUrl
    .default("https://registry.modelcontextprotocol.io")
    .describe("The MCP Registry in which `servers install` looks up names"),
});

export const installerLimits = {
  install_timeout: timeout.prefault("10m").describe("Installing one server's package"),
};

export type Limits = LimitsOf<typeof installerLimits>;
