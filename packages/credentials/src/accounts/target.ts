import type { AccountSettings } from "./settings.js";

/** Something that accounts are held at: an upstream server, or a toolkit. */
export interface Target {
  /** Accounts are stored under this, so it changes whenever they should no longer be used. */
  readonly key: string;
  /** What people call it: a server's id, or "@" and a toolkit's slug. */
  readonly name: string;
  /** A server's address. */
  readonly url?: string | undefined;
  readonly settings: AccountSettings;
}
