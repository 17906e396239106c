import { PosternError, WORST_EFFECTS } from "@postern/core";
import { inheritedProxies } from "@postern/core/network";
import { refuseRoundedIntegers } from "@postern/mcp-wire";
import type { BackendFields } from "../../tool-fields.js";
import type { Backend } from "../backend.js";

/** A function with `secrets` is never handed a real credential, so its tool's own must be one of those. */
function checkSecrets(name: string, inSecrets: string[], provider: string | null, isPerUser: boolean): void {
  const refuse = (advice: string): never => {
    throw new PosternError("invalid_config", `The function ${name} has "secrets", so ${advice}.`);
  };
  if (provider && !inSecrets.includes(provider)) refuse(`it is given no credentials. Add "${provider}" to those`);
  if (isPerUser && inSecrets.length > 1) refuse("in a per-user toolkit they must name one provider");
}

/** A tool that runs the default export of functions/NAME.mjs. */
export function functionBackend({ function_name: name, http }: BackendFields): Backend {
  return {
    // A function's effects are unknown, so assume the worst.
    defaultEffects: WORST_EFFECTS,
    settings: () => ({ env: inheritedProxies() }),
    providers: ({ functions }) => functions.providersOf(name),
    maskedFields: () => ({ function_name: name, http }),
    fault: () => (http ? "http: goes only with a URL" : undefined),
    warnings({ functions }) {
      if (functions.find(name).version !== undefined) return [];
      const advice = /\.m?js$/.test(name) ? " Name a function without its extension." : "";
      return [`There is no functions/${name}.mjs in the home yet.${advice}`];
    },
    prepare(args, { functions }) {
      refuseRoundedIntegers(args, name);
      return async ({ authorizer, provider, account, cancellation }) => {
        const inSecrets = functions.providersOf(name);
        if (inSecrets.length > 0) {
          checkSecrets(name, inSecrets, provider, account !== undefined);
          return functions.call(name, args, { account }, cancellation);
        }
        const credentials = authorizer && (await cancellation.race(authorizer.credentials()));
        return functions.call(name, args, { credentials }, cancellation);
      };
    },
  };
}
