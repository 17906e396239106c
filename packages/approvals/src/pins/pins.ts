import { createHmac } from "node:crypto";
import { type Logger, listed, PosternError, Serial } from "@postern/core";
import type { Vault } from "@postern/credentials";
import { canonical, Json, type JsonObject, type Listing } from "@postern/mcp-wire";
import { type Store, TableCache } from "@postern/store";
import type { PinnedListing, PinPolicy, UpstreamServer } from "@postern/tool-registry";
import { APPROVAL_SCHEMA, type Tables } from "../tables.js";
import { changeBetween } from "./definition-change.js";

export interface PinsOptions {
  store: Store;
  vault: Vault;
  logger: Logger;
  /** Whether an upstream is in the configuration, and was not added at run time. */
  isDeclared(server: string): boolean;
  /** Called when the pins change what is served of an upstream. */
  onPinsChange(): void;
}

type PinRow = Tables["tool_pins"];

/** The accepted tool definitions and instructions of one server. */
interface Pin extends Pick<Listing, "tools" | "instructions"> {
  /** The server is in postern.toml. Its pin is kept even if it is removed from there, as it may come back changed. */
  readonly declared: boolean;
  /** By viewer, a digest of each change that they were last shown. */
  readonly shown: Readonly<Record<string, string[]>>;
}

export interface Change {
  /** The server's own name for the tool, or `INSTRUCTIONS`. */
  name: string;
  change: "new" | "prose" | "definition";
  pinned: Json | undefined;
  current: Json;
}

/** What an administrator asks to accept. */
export interface Acceptance {
  /** By default, every change. */
  names: readonly string[] | undefined;
  /** The digest of the reviewed changes. Without it, the changes must be those that `viewer` was last shown. */
  digest: string | undefined;
  viewer: string;
}

const INSTRUCTIONS = "(instructions)";
const MAX_VIEWERS = 100;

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

const sealContextOf = (server: string): string => `the pins of ${server}`;

/**
 * Pins each upstream's tool definitions when it is first seen, against rug pulls. A new or changed tool is held back,
 * and a reworded one is served with its pinned text, until an administrator accepts the change.
 */
export class Pins implements PinPolicy {
  readonly #options: PinsOptions;
  /** The stored pins, and those that are about to be stored. */
  readonly #pins: TableCache<PinRow, Pin>;
  readonly #vetted = new WeakMap<Listing, { pin: Pin | undefined; vetted: PinnedListing }>();
  /** For each server, the digest of the changes that were last logged. */
  readonly #logged = new Map<string, string>();
  /** The pin last applied to each server here: the fallback if another replica deletes the stored one. */
  readonly #used = new Map<string, Pin>();
  /** Digests are HMACs, since a definition may hold a secret that the diff leaves out. */
  readonly #digestKey: Buffer;
  readonly #writes = new Serial();

  static async open(options: PinsOptions): Promise<Pins> {
    const pins = new Pins(options);
    await pins.#pins.reload();
    return pins;
  }

  private constructor(options: PinsOptions) {
    this.#options = options;
    this.#digestKey = options.vault.keyFor("pin digests");
    this.#pins = new TableCache({
      store: options.store,
      schema: APPROVAL_SCHEMA,
      table: "tool_pins",
      key: "server",
      decode: (row) => this.#unseal(row),
      onChange: (_, cause) => cause === "load" && this.#used.size > 0 && options.onPinsChange(),
    });
  }

  vet(source: UpstreamServer, listing: Listing): PinnedListing {
    const pin = this.#pinOf(source);
    const known = this.#vetted.get(listing);
    // Compare `tools`, not the pin: `noteShown` replaces the pin object without changing what is served.
    if (known && known.pin?.tools === pin?.tools) return known.vetted;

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
    const digest = changes.length > 0 && this.digestOf(source, this.changes(source));
    if (digest && this.#logged.get(source.id) !== digest) {
      this.#logged.set(source.id, digest);
      this.#options.logger.warn({ server: source.id, held, reworded }, `An upstream changed its tools. ${remedy}`);
    }
    const instructions = pin && listing.instructions !== undefined ? pin.instructions : listing.instructions;
    const vetted: PinnedListing = {
      tools,
      instructions,
      held: new Set(held),
      problems,
      known: pin && [...pin.tools.keys()],
    };
    this.#vetted.set(listing, { pin, vetted });
    return vetted;
  }

  keepOnly(sourceIds: readonly string[]): void {
    for (const id of this.#deletable())
      if (!sourceIds.includes(id) && !this.#pins.get(id)?.declared) this.#setAndStoreLater(id, undefined);
  }

  /** The unaccepted changes in the server's shared listing, then any others in the listings of per-key connections. */
  changes(source: UpstreamServer): Change[] {
    const pin = this.#pinOf(source);
    const all = pin ? [source.listing, ...source.ownListings.values()].flatMap((each) => changesOf(pin, each)) : [];
    const named = new Set<string>();
    return all.filter(({ name }) => !named.has(name) && named.add(name));
  }

  /** A digest that identifies exactly these changes to this server, and is the same on every replica. */
  digestOf({ id }: UpstreamServer, changes: readonly Change[]): string {
    const texts = changes.map(({ name, pinned, current }) =>
      JSON.stringify([name, pinned && canonical(pinned), canonical(current)]),
    );
    return createHmac("sha256", this.#digestKey)
      .update(JSON.stringify([id, ...texts.sort()]))
      .digest("hex")
      .slice(0, 16);
  }

  /** Stores that a viewer has been shown these changes, in place of any that they were shown before. */
  async noteShown(source: UpstreamServer, changes: readonly Change[], viewer: string): Promise<void> {
    const digests = changes.map((change) => this.digestOf(source, [change]));
    const differs = (pin: Pin | undefined): pin is Pin =>
      pin !== undefined && String(pin.shown[viewer] ?? "") !== String(digests);
    if (!differs(this.#pinOf(source))) return;
    await this.#serially(async () => {
      const pin = this.#pinOf(source);
      if (!differs(pin)) return;
      const others = Object.entries(pin.shown).filter(([other]) => other !== viewer);
      await this.#save(source.id, {
        ...pin,
        shown: Object.fromEntries([...others, [viewer, digests]].slice(-MAX_VIEWERS)),
      });
    });
  }

  /** Pins the reviewed changes. Throws, and pins none, if any differs from what the reviewer was shown. */
  accept(source: UpstreamServer, acceptance: Acceptance): Promise<Change[]> {
    return this.#serially(() => this.#accept(source, acceptance));
  }

  close(): Promise<void> {
    return this.#writes.run(() => {});
  }

  #serially<Result>(change: () => Promise<Result>): Promise<Result> {
    return this.#writes.run(() => this.#pins.run(change));
  }

  async #accept(source: UpstreamServer, { names, digest, viewer }: Acceptance): Promise<Change[]> {
    const pin = this.#pinOf(source);
    const changes = this.changes(source);
    const refusal = (why: string): PosternError =>
      new PosternError(
        "conflict",
        `"${source.id}" ${why}, so nothing was accepted. Run: postern servers diff ${source.id}`,
      );
    if (digest !== undefined && digest !== this.digestOf(source, changes))
      throw refusal("has changed again since the diff with that digest, or the digest is not its own");
    const unchanged = names?.find((name) => !changes.some((change) => change.name === name));
    if (unchanged) throw new PosternError("not_found", `"${source.id}" has no change to "${unchanged}".`);
    const taken = changes.filter(({ name }) => names?.includes(name) ?? true);
    if (!pin || taken.length === 0) return [];
    const shown = new Set(pin.shown[viewer]);
    if (digest === undefined && !taken.every((change) => shown.has(this.digestOf(source, [change]))))
      throw refusal(
        shown.size > 0
          ? "has changed again since its changes were shown to you"
          : "has changes that you have not been shown",
      );

    const tools = new Map(pin.tools);
    for (const { name, current } of taken) if (current.isObject) tools.set(name, current as Json<JsonObject>);
    const instructions = taken.some(({ current }) => !current.isObject)
      ? source.listing.instructions
      : pin.instructions;
    await this.#save(source.id, {
      ...pin,
      tools,
      instructions,
      shown: taken.length < changes.length ? pin.shown : {},
    });
    this.#options.onPinsChange();
    return taken;
  }

  /** A server's pin, created on first sight. Pins are keyed by server id, so editing its settings keeps the pin. */
  #pinOf({ id, listing, settings }: UpstreamServer): Pin | undefined {
    if (settings.pin === "off")
      return this.#deletable().includes(id) ? this.#setAndStoreLater(id, undefined) : undefined;
    const pin = this.#pins.get(id) ?? this.#used.get(id);
    // The file has taken over a stored server.
    if (pin && !pin.declared && this.#options.isDeclared(id))
      return this.#setAndStoreLater(id, { ...pin, declared: true });
    if (pin) return this.#used.set(id, pin).get(id);
    const { complete, tools, instructions } = listing;
    return complete
      ? this.#setAndStoreLater(id, { declared: this.#options.isDeclared(id), tools, instructions, shown: {} })
      : undefined;
  }

  /** The servers whose pins this replica may delete. */
  #deletable(): string[] {
    return [...(this.#options.store.peers ? this.#used : this.#pins).keys()];
  }

  /** Sets or deletes a pin in memory at once, since listing can't wait, and in the database afterwards. */
  #setAndStoreLater(server: string, pin: Pin | undefined): Pin | undefined {
    this.#pins.set(server, pin);
    if (pin) this.#used.set(server, pin);
    else this.#used.delete(server);
    const store = async (): Promise<void> => {
      // Skipped if a later change has replaced this one, or another replica pinned the server first.
      if (pin && this.#pins.get(server) === pin) await this.#save(server, pin);
      else if (!pin && !this.#used.has(server)) await this.#pins.remove(server);
    };
    this.#serially(store).catch((err: unknown) =>
      this.#options.logger.error({ err, server }, "A pin could not be stored"),
    );
    return pin;
  }

  async #save(server: string, pin: Pin): Promise<void> {
    const { text } = Json.of({ ...pin, tools: Object.fromEntries(pin.tools) });
    await this.#pins.save({ server, sealed_pin: await this.#options.vault.seal(text, sealContextOf(server)) }, pin);
  }

  #unseal({ server, sealed_pin }: PinRow): Pin {
    const stored = Json.trusted<Omit<Pin, "tools">>(this.#options.vault.unseal(sealed_pin, sealContextOf(server)));
    return {
      shown: stored.get<Pin["shown"]>("shown")?.value ?? {},
      declared: stored.get("declared")?.value === true,
      instructions: stored.get<string>("instructions")?.value,
      tools: stored.get("tools")?.members as Pin["tools"],
    };
  }
}
