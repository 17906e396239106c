import { messageOf, word } from "@postern/core";
import type { Launchers } from "@postern/mcp-manager";
import { MECHANISM_NAMES, Sandbox, secretsInterceptor } from "@postern/sandbox";
import { z } from "zod";
import { defineModule } from "../module.js";
import { auditModule } from "./audit.js";
import { credentialsModule } from "./credentials.js";

const sandboxSchema = z.strictObject({
  mechanism: word(MECHANISM_NAMES)
    .optional()
    .describe("How processes are confined; by default the first that works here"),
});

/** The launchers that start local servers and functions. */
export const sandboxModule = defineModule({
  needs: [auditModule, credentialsModule],
  config: { sandbox: sandboxSchema.prefault({}) },
  open({ audit, providers, home, options, config, events }) {
    const sandbox = new Sandbox({
      home: home.root,
      audit,
      interceptor: secretsInterceptor(providers),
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
