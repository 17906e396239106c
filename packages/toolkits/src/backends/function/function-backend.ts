import { WORST_EFFECTS } from "@postern/core";
import { inheritedProxies } from "@postern/core/network";
import { refuseRoundedIntegers } from "@postern/mcp-wire";
import type { BackendFields } from "../../tool-fields.js";
import type { Backend } from "../backend.js";

/** A tool that runs the default export of functions/NAME.mjs. */
export function functionBackend({ function_name: name, http }: BackendFields): Backend {
  return {
    // A function's effects are unknown, so assume the worst.
    defaultEffects: WORST_EFFECTS,
    settings: () => ({ env: inheritedProxies() }),
    maskedFields: () => ({ function_name: name, http }),
    fault: () => (http ? "http: goes only with a URL" : undefined),
    warnings({ functions }) {
      if (functions.find(name).version !== undefined) return [];
      const advice = /\.m?js$/.test(name) ? " Name a function without its extension." : "";
      return [`There is no functions/${name}.mjs in the home yet.${advice}`];
    },
    prepare(args, { functions }) {
      refuseRoundedIntegers(args, name);
      return async ({ authorizer, cancellation }) => {
        const credentials = authorizer && (await cancellation.race(authorizer.credentials()));
        return functions.call(name, args, credentials, cancellation);
      };
    },
  };
}
