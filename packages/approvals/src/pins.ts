import { hash } from "node:crypto";
import { type Logger, listed, PosternError, Serial } from "@postern/core";
import type { Vault } from "@postern/credentials";
import { Json, type JsonObject, type Listing } from "@postern/mcp-wire";
import type { Pinning, Source, Vetted } from "@postern/tool-registry";
import { changeBetween } from "./definition-change.js";
import type { Database } from "./tables.js";

export interface PinsOptions {
  db: Database;
  vault: Vault;
  logger: Logger;
  onChange(): void;
}

/** What was accepted of one server. */
interface Pin extends Pick<Listing, "tools" | "instructions"> {
  readonly identity: string;
}

export interface Change {
  /** The server's own name for the tool, or `INSTRUCTIONS`. */
  name: string;
  change: "new" | "prose" | "definition";
  pinned: Json | undefined;
  current: Json;
}

const INSTRUCTIONS = "(instructions)";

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
  readonly #pins = new Map<string, Pin>();
  readonly #vetted = new WeakMap<Listing, { pin: Pin | undefined; vetted: Vetted }>();
  /** For each server, a digest of the changes that were last shown to a person, and of those last logged. */
  readonly #shown = new Map<string, string>();
  readonly #logged = new Map<string, string>();
  readonly #writes = new Serial();
  readonly #acceptances = new Serial();

  static async open(options: PinsOptions): Promise<Pins> {
    const pins = new Pins(options);
    for (const { server, sealed_pin } of await options.db.selectFrom("tool_pins").selectAll().execute()) {
      const stored = Json.trusted<Omit<Pin, "tools">>(options.vault.unseal(sealed_pin, placeOf(server)));
      const [identity, instructions] = [
        String(stored.get("identity")?.value),
        stored.get<string>("instructions")?.value,
      ];
      pins.#pins.set(server, { identity, instructions, tools: stored.get("tools")?.members as Pin["tools"] });
    }
    return pins;
  }

  private constructor(options: PinsOptions) {
    this.#options = options;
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
    for (const id of this.#pins.keys()) if (!sourceIds.includes(id)) this.#setSoon(id, undefined);
  }

  changes(source: Source): Change[] {
    const pin = this.#pinOf(source);
    return pin ? changesOf(pin, source.listing) : [];
  }

  /** The changes, noting that a person has now seen them. */
  review(source: Source): Change[] {
    const changes = this.changes(source);
    if (changes.length > 0) this.#shown.set(source.id, digestOf(changes));
    return changes;
  }

  /** Takes the named changes, or all. Refuses if the server has changed again since its changes were last shown. */
  accept(source: Source, names: readonly string[] | undefined): Promise<Change[]> {
    return this.#acceptances.run(() => this.#accept(source, names));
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
    const next = { identity: pin.identity, tools, instructions };
    await this.#store(source.id, next);
    this.#pins.set(source.id, next);
    const left = changes.filter((change) => !taken.includes(change));
    if (this.#shown.delete(source.id) && left.length > 0) this.#shown.set(source.id, digestOf(left));
    this.#options.onChange();
    return taken;
  }

  /** Pins a server that is seen for the first time, or whose command or URL has been edited. */
  #pinOf({ id, identity, listing, settings }: Source): Pin | undefined {
    const pin = this.#pins.get(id);
    if (settings.pin === "off") return pin && this.#setSoon(id, undefined);
    if (pin?.identity === identity) return pin;
    return listing.complete
      ? this.#setSoon(id, { identity, tools: listing.tools, instructions: listing.instructions })
      : undefined;
  }

  #setSoon(server: string, pin: Pin | undefined): Pin | undefined {
    if (pin) this.#pins.set(server, pin);
    else this.#pins.delete(server);
    this.#shown.delete(server);
    this.#store(server, pin).catch((err: unknown) =>
      this.#options.logger.error({ err, server }, "A pin could not be stored"),
    );
    return pin;
  }

  #store(server: string, pin: Pin | undefined): Promise<unknown> {
    const { db, vault } = this.#options;
    return this.#writes.run<unknown>(async () => {
      if (!pin) return db.deleteFrom("tool_pins").where("server", "=", server).execute();
      const { text } = Json.of({ ...pin, tools: Object.fromEntries(pin.tools) });
      const row = { server, sealed_pin: await vault.seal(text, placeOf(server)) };
      return db
        .insertInto("tool_pins")
        .values(row)
        .onConflict((conflict) => conflict.column("server").doUpdateSet(row))
        .execute();
    });
  }
}
