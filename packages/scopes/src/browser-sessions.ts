import { hash } from "node:crypto";
import { OPERATOR, PosternError, type Principal } from "@postern/core";
import { among, createTable, type Mirror, type Schema, type Store, Tickets } from "@postern/store";
import type { Kysely } from "kysely";
import type { Keyring } from "./keyring.js";
import type { Limits } from "./limits.js";
import type { Claims } from "./oidc-config.js";
import type { OidcAuthenticator, VerifiedIdentity } from "./people.js";

/** What a session stands on, and ends with: a key's secret, what an issuer said of a person, or the home. */
export type SessionCredential =
  | { keyHash: string }
  | { personId: string; claims: Claims; issuerHash: string }
  // Stored without the claims, so it can't be weighed against other groups.
  | { person: Principal; configHash: string }
  | { operator: true };

interface Tables {
  browser_sessions: { hash: string; footing: string; expires_at: number };
}

export interface BrowserSessionsOptions {
  store: Store;
  keys: Keyring;
  people: OidcAuthenticator;
  limits: Limits;
}

export const BROWSER_SCHEMA: Schema = {
  owner: "browser-sessions",
  migrations: [
    (db) =>
      createTable(
        db,
        "browser_sessions",
        { hash: "key", footing: "text", expires_at: "bigint" },
        { notifyKey: "hash" },
      ),
  ],
};

const MAX_SESSIONS = 100;
const BOUND = "bound.";

const ownerOf = (footing: SessionCredential): string =>
  "personId" in footing ? footing.personId : JSON.stringify(footing);

export interface ConsoleSession {
  cookie: string;
  /** What `secretOf` gives for it. */
  secret: string;
  until: number;
}

/** Browsers that are signed in to the console. Only a hash of each cookie is stored. */
export class ConsoleSessions {
  /** One-time links. */
  readonly links: Tickets<SessionCredential>;
  readonly #options: BrowserSessionsOptions;
  readonly #db: Kysely<Tables>;
  readonly #mirror: Mirror;
  readonly #byHash = new Map<string, { footing: SessionCredential; until: number }>();

  static async open(options: BrowserSessionsOptions): Promise<ConsoleSessions> {
    const sessions = new ConsoleSessions(options, await options.store.tables<Tables>(BROWSER_SCHEMA));
    await sessions.#mirror.reload();
    return sessions;
  }

  private constructor(options: BrowserSessionsOptions, db: Kysely<Tables>) {
    this.#options = options;
    this.#db = db;
    this.links = new Tickets(options.limits, options.store.peers);
    this.#mirror = options.store.mirror(["browser_sessions"], (hashes) => this.#load(hashes));
  }

  /** A session that was begun with a proof, which its browser keeps apart from the cookie, is found only with both. */
  static secretOf(cookie: string, proof = ""): string {
    return cookie.startsWith(BOUND) ? `${cookie} ${proof}` : cookie;
  }

  credentialOf(principal: Principal): SessionCredential {
    if (principal === OPERATOR) return { operator: true };
    const key = this.#options.keys.list().find(({ row }) => row.id === principal.id);
    if (key) return { keyHash: key.row.hash };
    throw new PosternError("forbidden", "That takes a key. With an account at the issuer, sign in there.");
  }

  async begin(
    footing: SessionCredential,
    proof?: string,
    until: number = Number.POSITIVE_INFINITY,
  ): Promise<ConsoleSession> {
    const text = JSON.stringify(footing);
    const owner = ownerOf(footing);
    const same = [...this.#byHash].filter(([, session]) => ownerOf(session.footing) === owner);
    const expired = [...this.#byHash].filter(([, session]) => session.until <= Date.now());
    for (const [old] of [...expired, ...same.slice(0, 1 - MAX_SESSIONS)]) await this.#remove(old);

    const cookie = (proof ? BOUND : "") + Tickets.newId();
    const secret = ConsoleSessions.secretOf(cookie, proof);
    const row = {
      hash: hash("sha256", secret),
      footing: text,
      expires_at: Math.min(until, Date.now() + this.#options.limits.console_session),
    };
    await this.#db.insertInto("browser_sessions").values(row).execute();
    await this.#mirror.reload(row.hash);
    return { cookie, secret, until: row.expires_at };
  }

  beginFor({ principal, claims, until }: VerifiedIdentity, proof?: string): Promise<ConsoleSession> {
    return this.begin({ personId: principal.id, claims, issuerHash: this.#issuerHash() }, proof, until);
  }

  principalOf(secret: string): Principal | undefined {
    const session = this.#byHash.get(hash("sha256", secret));
    if (!session || session.until <= Date.now()) return undefined;
    const { footing } = session;
    if ("operator" in footing) return OPERATOR;
    if ("claims" in footing)
      return footing.issuerHash === this.#issuerHash()
        ? this.#options.people.resume(footing.claims, session.until)
        : undefined;
    if ("person" in footing) return footing.configHash === this.#configHash() ? footing.person : undefined;
    const verdict = this.#options.keys.authenticateHash(footing.keyHash);
    return "rejected" in verdict ? undefined : verdict;
  }

  end(secret: string): Promise<void> {
    return this.#remove(hash("sha256", secret));
  }

  #issuerHash(): string {
    const { issuer, user_claim, client_id } = this.#options.people.config ?? {};
    return hash("sha256", JSON.stringify([issuer, user_claim, client_id]));
  }

  #configHash(): string {
    return hash("sha256", JSON.stringify({ ...this.#options.people.config, client_secret: undefined }));
  }

  async #remove(sessionHash: string): Promise<void> {
    if (!this.#byHash.delete(sessionHash)) return;
    await this.#db.deleteFrom("browser_sessions").where("hash", "=", sessionHash).execute();
    await this.#mirror.reload(sessionHash);
  }

  async #load(hashes: readonly string[] | undefined): Promise<void> {
    const all = this.#db.selectFrom("browser_sessions").selectAll().orderBy("expires_at");
    const rows = await among(all, "hash", hashes).execute();
    for (const old of hashes ?? [...this.#byHash.keys()]) this.#byHash.delete(old);
    for (const row of rows) this.#byHash.set(row.hash, { footing: JSON.parse(row.footing), until: row.expires_at });
  }
}
