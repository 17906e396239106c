import { hash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { holderOf, messageOf, type Peers, VERSION } from "@postern/core";
import { WebExchange } from "@postern/mcp-endpoint";
import type { Services } from "./services.js";

/** What replicas should have alike. */
type Traits = Record<keyof typeof DIFFERENCES, string>;

const RELOAD = "reload";
const TRAITS = "traits";

const DIFFERENCES = {
  version: "runs another version",
  config: "has another configuration",
  skills: "has other skills, so its skills/ and agents/ are not on the shared volume",
  functions: "has other files in its functions/",
};

const digestOf = (value: unknown): string => hash("sha256", JSON.stringify(value));

/** What the gateway as a whole asks of its other replicas. With SQLite there are none. */
export class Replicas {
  readonly #peers: Peers | undefined;
  readonly #services: () => Services;

  constructor(peers: Peers | undefined, services: () => Services) {
    this.#peers = peers;
    this.#services = services;
    peers?.on(TRAITS, async () => (services().upstreams.started ? [peers.id, await this.#traits()] : undefined));
    peers?.on(RELOAD, async () => {
      const warnings = await services()
        .reload()
        .catch((error) => [`it keeps its configuration: ${messageOf(error)}`]);
      return warnings.map((warning) => `Replica ${peers.id}: ${warning}`);
    });
  }

  /** Each reads its own file, and this one first: if that is bad, no other is asked. Gives warnings. */
  async reloadAll(): Promise<string[]> {
    const own = await this.#services().reload();
    return [...own, ...((await this.#peers?.askAll<string[]>(RELOAD)) ?? []).flat()];
  }

  async compare(): Promise<{ count: number; differences: string[] } | undefined> {
    const others = await this.#peers?.askAll<[string, Traits]>(TRAITS);
    if (!others) return undefined;
    const own = await this.#traits();
    // With the gateway stopped, variables may be unset here that are set there.
    const compared = (Object.keys(own) as (keyof Traits)[]).filter(
      (trait) => trait !== "config" || this.#services().upstreams.started,
    );
    const differences = others.flatMap(([id, theirs]) =>
      compared.flatMap((trait) => (theirs[trait] === own[trait] ? [] : [`Replica ${id} ${DIFFERENCES[trait]}.`])),
    );
    return { count: others.length, differences };
  }

  /** The answer of the replica that holds a browser's ticket. Undefined if this one is to answer, and is caught up. */
  async answerAtHolder(ticket: string, request: Request, body: string): Promise<Response | undefined> {
    const { store, forwarder } = this.#services();
    const exchange = new WebExchange(request);
    if (await forwarder?.forward(holderOf(this.#peers, ticket), exchange, body)) return exchange.response;
    await store.catchUp();
    return undefined;
  }

  async #traits(): Promise<Traits> {
    const { home, config, skills, agents } = this.#services();
    const lists = await Promise.all(agents.roster.list({}).map(({ name }) => skills.list(name)));
    return {
      version: VERSION,
      config: digestOf({ ...config, database: null, api: { ...config.api, listen: null } }),
      skills: digestOf(lists.map((list) => list.skills.map(({ name, body }) => [name, body]))),
      functions: digestOf(existsSync(home.functions) ? readdirSync(home.functions).sort() : []),
    };
  }
}
