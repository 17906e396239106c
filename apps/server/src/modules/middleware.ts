import { z } from "zod";
import { loadMiddleware } from "../config/middleware-files.js";
import { defineModule } from "../module.js";
import { registryModule } from "./registry.js";

/** The host's middleware, and after it the files that `postern.toml` names. */
export const middlewareModule = defineModule({
  needs: [registryModule],
  config: {
    middleware: z
      .array(z.string().regex(/^\w[\w-]*$/, 'give only the name: "guard" is middleware/guard.mjs in the home'))
      .refine((names) => new Set(names).size === names.length, "a name is listed twice")
      .default([])
      .describe(
        "Hooks around every tool call, in order; each is the default export of middleware/NAME.mjs in the home",
      ),
  },
  async open({ registry, options, home, config, live, events }) {
    if (!live) return;
    let loaded = await loadMiddleware(home.middleware, config().middleware);
    const apply = (): void => registry.setMiddleware([...(options.middleware ?? []), ...loaded]);
    apply();
    events.on("configCheck", async (next) => {
      loaded = await loadMiddleware(home.middleware, next.middleware);
    });
    events.on("configReloaded", apply);
  },
});
