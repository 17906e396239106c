import {
  ACCOUNT_SCHEMA,
  Accounts,
  type AccountTarget,
  isTargetGranted,
  PROVIDER_SCHEMA,
  Providers,
} from "@postern/credentials";
import { CALLBACK_PATH, CONNECT_PATH } from "../auth/redirects.js";
import { defineModule } from "../module.js";
import { approvalsModule } from "./access/approvals.js";
import { signInModule } from "./access/sign-in.js";
import { addressModule } from "./address.js";
import { auditModule } from "./audit.js";
import { registryModule } from "./registry.js";
import { storageModule } from "./storage.js";

/** Credential providers, and the accounts that are held at upstreams and toolkits. */
export const credentialsModule = defineModule({
  // Sign-in and approvals are needed for their limits.
  needs: [storageModule, addressModule, auditModule, signInModule, approvalsModule, registryModule],
  schemas: [PROVIDER_SCHEMA, ACCOUNT_SCHEMA],
  async open({ store, vault, audit, registry, publicUrl, options, limits, events, onClose }) {
    /** Later modules add their targets: the servers and toolkits at which accounts can be held. */
    const accountTargets: (() => AccountTarget[])[] = [];
    /** Later modules add a function that names their servers or tools that use a provider. */
    const providerUsers: ((provider: string) => string[])[] = [];

    const providers = await Providers.open({ store, vault, onChange: () => events.emit("catalogueChanged") });
    await registry.addSource({
      name: "the credential providers",
      open: (announce) => events.on("catalogueChanged", announce),
      secrets: () => providers.list().flatMap(({ scrubber }) => scrubber.secrets),
    });
    const accounts = await Accounts.open({
      store,
      vault,
      audit,
      limits,
      resolver: options.resolver,
      targets: () => accountTargets.flatMap((targets) => targets()),
      isGranted: (target, principal) => isTargetGranted(target, registry.everything.view(principal)),
      callbackUrl: () => publicUrl() + CALLBACK_PATH,
      linkFor: (ticket) => `${publicUrl()}${CONNECT_PATH}/${ticket}`,
      onChange: (target, user) => events.emitInSeries("accountChanged", target, user),
    });
    onClose(() => accounts.close());
    const usersOfProvider = (name: string): string[] => providerUsers.flatMap((usersOf) => usersOf(name));
    return { providers, accounts, accountTargets, providerUsers, usersOfProvider };
  },
});
