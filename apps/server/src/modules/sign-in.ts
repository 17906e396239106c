import {
  CLAIMS_SCHEMA,
  CONSOLE_SESSION_SCHEMA,
  ConsoleSessions,
  LastClaims,
  OidcAuthenticator,
  oidcSchema,
  signInLimits,
} from "@postern/scopes";
import { z } from "zod";
import { Redirects } from "../auth/redirects.js";
import { endedReason } from "../events.js";
import { defineModule } from "../module.js";
import { addressModule } from "./address.js";
import { keysModule } from "./keys.js";
import { storageModule } from "./storage.js";

/** People's tokens from an OpenID Connect issuer, and console sessions. */
export const signInModule = defineModule({
  needs: [storageModule, addressModule, keysModule],
  config: { auth: z.strictObject({ oidc: oidcSchema.optional() }).prefault({}) },
  limits: signInLimits,
  schemas: [CONSOLE_SESSION_SCHEMA, CLAIMS_SCHEMA],
  async open({ store, keys, publicUrl, config, limits, events, onClose }) {
    const lastClaims = await LastClaims.open(store);
    onClose(() => lastClaims.close());
    const people = new OidcAuthenticator({
      lastClaims,
      onEnded(principal) {
        events.emit("principalEnded", principal, endedReason(principal));
        events.emit("peopleEnded", (id) => id === principal.id);
      },
      onLapse: (principal) => events.emit("principalLapsed", principal),
    });
    people.configure(config().auth.oidc);
    onClose(() => people.close());

    events.on("configReloaded", ({ auth }, previous) => {
      // Another issuer's "ada" is another person.
      if (auth.oidc?.issuer !== previous.auth.oidc?.issuer) events.emit("peopleEnded", (id) => id.startsWith("oidc:"));
      people.configure(auth.oidc);
    });
    return {
      people,
      browsers: await ConsoleSessions.open({ store, keys, people, limits }),
      redirects: new Redirects(limits, store.peers, publicUrl),
    };
  },
});
