import type { AccountSettings } from "./settings.js";

/** Something that accounts are held at: an upstream server, or a toolkit. */
export interface AccountTarget {
  /** Accounts are stored under this, so it changes whenever they should no longer be used. It begins "KIND ID". */
  readonly key: string;
  /** What people call it: a server's id, or "@" and a toolkit's slug. */
  readonly name: string;
  /** A server's address. */
  readonly url?: string | undefined;
  readonly settings: AccountSettings;
}

/** What is known of a target that is no longer served. */
export function formerTarget(key: string): AccountTarget {
  const [kind, id = key] = key.split(" ");
  return { key, name: kind === "toolkit" ? `@${id}` : id, settings: {} };
}
