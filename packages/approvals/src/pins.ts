import { hash } from "node:crypto";
import { type Logger, listed, PosternError, Serial } from "@postern/core";
import type { Vault } from "@postern/credentials";
import { Json, type JsonObject, type Listing } from "@postern/mcp-wire";
import { among, type Mirror, type Store } from "@postern/store";
import type { Pinning, Source, Vetted } from "@postern/tool-registry";
import { changeBetween } from "./definition-change.js";
import type { Database } from "./tables.js";

export interface PinsOptions {
  store: Store;
  db: Database;
  vault: Vault;
  logger: Logger;
  isDeclared(server: string): boolean;
  onChange(): void;
}

/** What was accepted of one server. */
interface Pin extends Pick<Listing, "tools" | "instructions"> {
  readonly identity: string;
  /** Its server is in the file, from which it may be missing for a while and come back changed. */
  readonly declared: boolean;
}

export interface Change {
  /** The server's own name for the tool, or `INSTRUCTIONS`. */
  name: string;
  change: "new" | "prose" | "definition";
  pinned: Json | undefined;
  current: Json;
}

const INSTRUCTIONS = "(instructions)";
const SHOWN = "changes shown";

function changesOf(pin: Pin, { tools, instructions }: Listing): Change[] {
  const changes = [...tools].flatMap(([name, current]): Change[] => {
    const pinned = pin.tools.get(name);
    const change = changeBetween(pinned, current);
    return change ? [{ name, change, pinned, current }] : [];
  });
  if (instructions === undefined || instructions === pin.instructions) return changes;
  return [
    ...changes,
    { name: INSTRUCTIONS, change: "prose", pinned: Json.of(pin.instructions ?? ""), current: Json.of(instructions) },
  ];
}

const placeOf = (server: string): string => `the pins of ${server}`;

const digestOf = (changes: Change[]): string => hash("sha256", changes.map(({ current }) => current.text).join("\n"));

/** Holds each upstream to the definitions that it had when first seen, until an administrator accepts new ones. */
export class Pins implements Pinning {
  readonly #options: PinsOptions;
  /** As stored, or about to be. */
  readonly #pins = new Map<string, Pin>();
  readonly #vetted = new WeakMap<Listing, { pin: Pin | undefined; vetted: Vetted }>();
  /** For each server, a digest of the changes that were last shown to a person, and of those last logged. */
  readonly #shown = new Map<string, string>();
  readonly #logged = new Map<string, string>();
  /** The pin that this replica last held each of its servers to. Another replica's file may give a server otherwise. */
  readonly #used = new Map<string, Pin>();
  readonly #mirror: Mirror;
  readonly #writes = new Serial();

  static async open(options: PinsOptions): Promise<Pins> {
    const pins = new Pins(options);
    await pins.#mirror.reload();
    options.store.peers?.on<[string, string | null]>(SHOWN, ([server, digest]) => pins.#noteShown(server, digest));
    return pins;
  }

  private constructor(options: PinsOptions) {
    this.#options = options;
    this.#mirror = options.store.mirror(["tool_pins"], (servers) => this.#load(servers));
  }

  vet(source: Source): Vetted {
    const { listing } = source;
    const pin = this.#pinOf(source);
    const known = this.#vetted.get(listing);
    if (known && known.pin === pin) return known.vetted;

    const changes = pin ? changesOf(pin, listing) : [];
    const tools = new Map(listing.tools);
    for (const { name, change, pinned } of changes)
      if (change === "prose" && tools.has(name)) tools.set(name, pinned as Json<JsonObject>);
    const held = changes.flatMap(({ name, change }) => (change === "prose" ? [] : [name]));
    const reworded = changes.flatMap(({ name, change }) => (change === "prose" ? [name] : []));
    const remedy = `See: postern servers diff ${source.id}; then: postern servers accept ${source.id}`;
    const problems = [
      ...(held.length > 0 ? [`New or changed, and so held back: ${listed(held)}. ${remedy}`] : []),
      ...(reworded.length > 0 ? [`Reworded, and served under the pinned text: ${listed(reworded)}. ${remedy}`] : []),
    ];
    if (changes.length > 0 && this.#logged.get(source.id) !== digestOf(changes)) {
      this.#logged.set(source.id, digestOf(changes));
      this.#options.logger.warn({ server: source.id, held, reworded }, `An upstream changed its tools. ${remedy}`);
    }
    const instructions = pin && listing.instructions !== undefined ? pin.instructions : listing.instructions;
    const vetted: Vetted = { tools, instructions, held: new Set(held), problems };
    this.#vetted.set(listing, { pin, vetted });
    return vetted;
  }

  keepOnly(sourceIds: readonly string[]): void {
    for (const id of this.#ours())
      if (!sourceIds.includes(id) && !this.#pins.get(id)?.declared) this.#setSoon(id, undefined);
  }

  changes(source: Source): Change[] {
    const pin = this.#pinOf(source);
    return pin ? changesOf(pin, source.listing) : [];
  }

  /** The changes, noting that a person has now seen them. */
  async review(source: Source): Promise<Change[]> {
    const changes = this.changes(source);
    if (changes.length > 0) await this.#show(source.id, digestOf(changes));
    return changes;
  }

  /** Takes the named changes, or all. Refuses if the server has changed again since its changes were last shown. */
  accept(source: Source, names: readonly string[] | undefined): Promise<Change[]> {
    return this.#writes.run(() => this.#mirror.run(() => this.#accept(source, names)));
  }

  close(): Promise<void> {
    return this.#writes.run(() => {});
  }

  async #accept(source: Source, names: readonly string[] | undefined): Promise<Change[]> {
    const pin = this.#pinOf(source);
    const changes = this.changes(source);
    if (changes.length > 0 && (this.#shown.get(source.id) ?? digestOf(changes)) !== digestOf(changes)) {
      throw new PosternError(
        "conflict",
        `"${source.id}" has changed again since its changes were shown. Run: postern servers diff ${source.id}`,
      );
    }
    const unchanged = names?.find((name) => !changes.some((change) => change.name === name));
    if (unchanged) throw new PosternError("not_found", `"${source.id}" has no change to "${unchanged}".`);
    const taken = changes.filter(({ name }) => names?.includes(name) ?? true);
    if (!pin || taken.length === 0) return [];

    const tools = new Map(pin.tools);
    for (const { name, current } of taken) if (current.isObject) tools.set(name, current as Json<JsonObject>);
    const instructions = taken.some(({ current }) => !current.isObject)
      ? source.listing.instructions
      : pin.instructions;
    const next = { ...pin, tools, instructions };
    await this.#store(source.id, next);
    this.#pins.set(source.id, next);
    const left = changes.filter((change) => !taken.includes(change));
    this.#options.onChange();
    if (this.#shown.has(source.id)) await this.#show(source.id, left.length > 0 ? digestOf(left) : null);
    return taken;
  }

  /** Pins a server that is seen for the first time, or whose command or URL has been edited. */
  #pinOf({ id, identity, listing, settings }: Source): Pin | undefined {
    if (settings.pin === "off") return this.#ours().includes(id) ? this.#setSoon(id, undefined) : undefined;
    const pin = [this.#pins.get(id), this.#used.get(id)].find((each) => each?.identity === identity);
    if (pin) return this.#used.set(id, pin).get(id);
    const { complete, tools, instructions } = listing;
    return complete
      ? this.#setSoon(id, { identity, declared: this.#options.isDeclared(id), tools, instructions })
      : undefined;
  }

  /** The servers whose pins this replica may delete. */
  #ours(): string[] {
    return [...(this.#options.store.peers ? this.#used : this.#pins).keys()];
  }

  #setSoon(server: string, pin: Pin | undefined): Pin | undefined {
    for (const pins of [this.#pins, this.#used]) {
      if (pin) pins.set(server, pin);
      else pins.delete(server);
    }
    this.#shown.delete(server);
    const store = async (): Promise<void> => {
      const now = this.#pins.get(server);
      // Another replica saw the server first, and its pin holds.
      if (pin && now !== pin && now?.identity === pin.identity) return;
      await this.#store(server, pin);
    };
    this.#writes
      .run(() => this.#mirror.run(store))
      .catch((err: unknown) => this.#options.logger.error({ err, server }, "A pin could not be stored"));
    return pin;
  }

  async #store(server: string, pin: Pin | undefined): Promise<unknown> {
    const { db, vault } = this.#options;
    if (!pin) return db.deleteFrom("tool_pins").where("server", "=", server).execute();
    const { text } = Json.of({ ...pin, tools: Object.fromEntries(pin.tools) });
    const row = { server, sealed_pin: await vault.seal(text, placeOf(server)) };
    return db
      .insertInto("tool_pins")
      .values(row)
      .onConflict((conflict) => conflict.column("server").doUpdateSet(row))
      .execute();
  }

  async #load(servers: readonly string[] | undefined): Promise<void> {
    const { db, vault, onChange } = this.#options;
    const rows = await among(db.selectFrom("tool_pins").selectAll(), "server", servers).execute();
    const isNews = this.#used.size > 0;
    for (const server of servers ?? []) this.#pins.delete(server);
    for (const { server, sealed_pin } of rows) {
      const stored = Json.trusted<Omit<Pin, "tools">>(vault.unseal(sealed_pin, placeOf(server)));
      this.#pins.set(server, {
        identity: String(stored.get("identity")?.value),
        declared: stored.get("declared")?.value === true,
        instructions: stored.get<string>("instructions")?.value,
        tools: stored.get("tools")?.members as Pin["tools"],
      });
    }
    if (isNews) onChange();
  }

  /** The acceptance may be made on any replica. */
  async #show(server: string, digest: string | null): Promise<void> {
    this.#noteShown(server, digest);
    await this.#options.store.peers?.askAll(SHOWN, [server, digest]);
  }

  #noteShown(server: string, digest: string | null): void {
    if (digest) this.#shown.set(server, digest);
    else this.#shown.delete(server);
  }
}
