import { PosternError } from "@postern/core";
import type { Json, JsonObject, ResourceSubscriber } from "@postern/mcp-wire";
import type { Limits } from "./limits.js";
import type { EndpointSettings } from "./options.js";

/** The resources that one client subscribes to. */
export class ResourceSubscriptions {
  readonly #stops = new Map<string, Promise<() => void>>();
  readonly #start: (uri: string) => Promise<() => void>;
  readonly #limits: Limits;

  constructor(
    { catalogue, limits }: EndpointSettings,
    watcher: ResourceSubscriber,
    onUpdate: (params: Json<JsonObject>) => void,
  ) {
    this.#start = (uri) => catalogue.watch(uri, watcher, onUpdate);
    this.#limits = limits;
  }

  async add(uri: string): Promise<void> {
    const max = this.#limits.subscriptions_per_session;
    if (!this.#stops.has(uri) && this.#stops.size >= max) {
      throw new PosternError(
        "too_large",
        `At most ${max} resources can be watched (limits.subscriptions_per_session).`,
      );
    }
    const stop = this.#stops.get(uri) ?? this.#start(uri);
    this.#stops.set(uri, stop);
    await stop.catch((error: unknown) => {
      this.#stops.delete(uri);
      throw error;
    });
  }

  remove(uri: string): void {
    this.#stops.get(uri)?.then(
      (stop) => stop(),
      () => {},
    );
    this.#stops.delete(uri);
  }

  clear(): void {
    for (const uri of this.#stops.keys()) this.remove(uri);
  }
}
