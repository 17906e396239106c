import type { AccountSettings } from "@postern/mcp-wire";

/** Something that accounts are held at: an upstream server, or a toolkit. */
export interface AccountTarget {
  /** "KIND ID …". Accounts are stored under this key, so changing it, as a new address does, takes them out of use. */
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
