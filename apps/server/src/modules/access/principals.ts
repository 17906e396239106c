import { hasScope, mayUseAgent, OPERATOR, type Principal, type Scope } from "@postern/core";
import { works } from "@postern/oauth-server";
import { INVITED_PREFIX } from "@postern/scopes";
import { defineModule } from "../../module.js";
import { keysModule } from "./keys.js";
import { oauthServerModule } from "./oauth-server.js";
import { signInModule } from "./sign-in.js";

/** Finds a principal by its id, for work that outlasts a request: held calls, turns, schedules and evals. */
export const principalsModule = defineModule({
  needs: [keysModule, signInModule, oauthServerModule],
  open({ keys, invitations, oidc, isAbsent, oauthServer: { authorizations }, live }) {
    const invited = (id: string): Principal | undefined =>
      id.startsWith(INVITED_PREFIX) ? invitations.get(id.slice(INVITED_PREFIX.length))?.principal : undefined;
    /** Later modules add the principals that they make, each for as long as it has access. */
    const otherPrincipals: ((id: string) => Principal | undefined)[] = [];
    const other = (id: string): Principal | undefined => otherPrincipals.map((find) => find(id)).find(Boolean);
    /** A key or OAuth client is found even if it has ended. */
    const principalOf = (id: string): Principal | undefined =>
      id === OPERATOR.id
        ? OPERATOR
        : ((keys.get(id) ?? authorizations.get(id))?.principal ?? invited(id) ?? oidc.lastKnown(id) ?? other(id));
    const isLive = (id: string): boolean => {
      const authorization = authorizations.get(id);
      return authorization
        ? works(authorization)
        : keys.isLive(id) || oidc.isLive(id) || (invited(id) ?? other(id)) !== undefined;
    };
    return {
      otherPrincipals,
      principalOf,
      isLive,
      /** Whether it is known to have ended. One that is not known here may just have been made on another replica. */
      hasEnded(id: string): boolean {
        if (keys.get(id)) return !keys.isLive(id);
        const authorization = authorizations.get(id);
        // Offline, don't go by the configuration: an embedding program may give its own, outside `postern.toml`.
        if (!live) return Boolean(authorization?.row.revoked_at);
        return (authorization !== undefined || id.startsWith("oidc:")) && !isLive(id);
      },
      /** Whether it still has a scope for an agent, whether or not it is present. */
      permits(id: string, scope: Scope, agent: string): boolean {
        const principal = isLive(id) && !isAbsent(id) ? principalOf(id) : undefined;
        return principal !== undefined && hasScope(principal, scope) && mayUseAgent(principal, agent);
      },
    };
  },
});
