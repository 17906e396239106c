import type { Principal } from "@postern/core";
import type { Keyring } from "../keys/keyring.js";
import { PERSON_PREFIX } from "../oidc/oidc-config.js";

/** A person's sign-in and their keys, revoked ones included. A key with no user stands for the person of its name. */
export function actorsOf(person: string, keys: Pick<Keyring, "list">): Pick<Principal, "id" | "name">[] {
  const own = keys.list().filter(({ principal }) => (principal.user ?? principal.name) === person);
  return [...own.map(({ principal }) => principal), { id: PERSON_PREFIX + person, name: PERSON_PREFIX + person }];
}
