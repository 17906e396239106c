import type { Cancellation, Limits, Principal } from "@postern/core";
import { LoginRequired } from "@postern/credentials";
import type { Caller, Era } from "@postern/mcp-wire";
import type { Connection } from "./connection.js";
import type { Dialer } from "./dialer.js";
import { Link } from "./link.js";
import { LinkPool } from "./link-pool.js";

export interface LinkRouterOptions {
  limits: Limits;
  dialer: Dialer;
  /** Whether each caller has connections of its own. */
  isolated: boolean;
  /** The main link gives no era. */
  open(link: Link, attempt: Cancellation, era?: Era, owner?: Principal): Promise<Connection>;
  onDown(reason: string): void;
}

/** Without a session a 2025 connection can carry no question or update, and translation can. */
function serves(connection: Connection, { capabilities }: Partial<Caller>): boolean {
  if (connection.transport.continuous) return true;
  return capabilities !== undefined && !["elicitation", "sampling", "roots"].some((name) => capabilities.get(name));
}

/** Gives each caller its link to one upstream: in its own era where the server has that, and its own where callers are isolated. */
export class LinkRouter {
  readonly main: Link;
  readonly others: LinkPool;
  readonly #dialer: Dialer;
  readonly #isolated: boolean;
  /** Whether a 2026 server takes a 2025 connection as well; undefined until one has been tried. */
  #bothEras: boolean | undefined;

  constructor({ limits, dialer, isolated, open, onDown }: LinkRouterOptions) {
    this.#dialer = dialer;
    this.#isolated = isolated;
    const openMain = (link: Link, attempt: Cancellation): Promise<Connection> => {
      this.#bothEras = undefined;
      return open(link, attempt);
    };
    this.main = new Link({ limits, keepOpen: true, open: openMain, onDown });
    this.others = new LinkPool(
      limits,
      (era, owner) => new Link({ limits, keepOpen: false, open: (link, attempt) => open(link, attempt, era, owner) }),
    );
  }

  /** Undefined where it takes a connection to tell. */
  ready(caller: Caller): Link | undefined {
    const server = this.#dialer.era;
    if (!server) return undefined;
    if (server === "legacy" || caller.era === "modern" || this.#bothEras === false)
      return this.#linkFor(caller, server);
    const link = this.#linkFor(caller, "legacy");
    return link.current && serves(link.current, caller) ? link : undefined;
  }

  async connect(caller: Pick<Caller, "principal" | "era"> & Partial<Caller>): Promise<Link> {
    const server = (await this.main.connect()).greeting.era;
    if (server === "modern" && caller.era === "legacy" && this.#bothEras !== false) {
      const link = this.#linkFor(caller, "legacy");
      // One person's want of an account says nothing of the server's eras.
      const connection = await link
        .connect()
        .catch((error: unknown) => (error instanceof LoginRequired ? Promise.reject(error) : undefined));
      this.#bothEras ||= connection !== undefined;
      if (connection && serves(connection, caller)) return link;
    }
    return this.#linkFor(caller, server);
  }

  #linkFor(caller: Pick<Caller, "principal">, era: Era): Link {
    if (this.#isolated) return this.others.get(era, caller.principal);
    return era === this.#dialer.era ? this.main : this.others.get(era);
  }
}
