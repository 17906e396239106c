import { messageOf, word } from "@postern/core";
import type { Launchers } from "@postern/mcp-manager";
import { MECHANISM_NAMES, Sandbox } from "@postern/sandbox";
import { z } from "zod";
import { defineModule } from "../module.js";
import { auditModule } from "./audit.js";

const sandboxSchema = z.strictObject({
  mechanism: word(MECHANISM_NAMES)
    .optional()
    .describe("How processes are confined; by default the first that works here"),
});

/** The launchers that start local servers and functions. */
export const sandboxModule = defineModule({
  needs: [auditModule],
  config: { sandbox: sandboxSchema.prefault({}) },
  open({ audit, home, options, config, events }) {
    const sandbox = new Sandbox({
      home: home.root,
      audit,
      resolver: options.resolver,
      mechanism: () => config().sandbox.mechanism,
    });
    const launchers: Launchers = { ...sandbox.launchers, ...options.launchers };
    events.on("doctor", async () => {
      const [standard, strict] = await Promise.allSettled([
        sandbox.mechanismFor("standard"),
        sandbox.mechanismFor("strict").then(() => sandbox.checkNetwork()),
      ]);
      const faults = standard.status === "rejected" ? [`${messageOf(standard.reason)}.`] : [];
      const ok =
        standard.status === "fulfilled"
          ? `By ${standard.value.name}${strict.status === "rejected" ? `, but ${messageOf(strict.reason)}` : ""}.`
          : "";
      return [{ name: "sandbox", severity: "warning", faults, ok }];
    });
    return { launchers, sandbox };
  },
});
