import { PosternError } from "@postern/core";
import type { Source, UpdateListener, Watcher } from "../sources/mcp-server.js";
import { withUri } from "../sources/uris.js";
import type { Located } from "./view.js";

/** One client's interest in one resource. */
export class ResourceWatch {
  readonly uri: string;
  readonly watcher: Watcher;
  readonly #listener: UpdateListener;
  #source: Source | undefined;
  #subscription: Promise<() => void> | undefined;

  constructor(uri: string, watcher: Watcher, listener: UpdateListener) {
    this.uri = uri;
    this.watcher = watcher;
    this.#listener = listener;
  }

  async moveTo(located: Located | undefined): Promise<void> {
    if (located?.mount.source === this.#source) return;
    this.stop();
    if (!located) return;
    const { source, uris, listing } = located.mount;
    if (!listing.capabilities.resources?.subscribe) {
      throw new PosternError("invalid_input", `The server "${source.id}" does not offer subscriptions.`);
    }
    // Updates come under the spelling that was subscribed to.
    const expose = (own: string): string => (uris && located.uri !== this.uri ? uris.mark(own) : own);
    const { credentials } = source.secrets.seenBy?.(this.watcher.principal) ?? source.secrets;
    this.#source = source;
    this.#subscription = source.watch(located.uri, this.watcher, (params) =>
      this.#listener(credentials.json(withUri(params, expose))),
    );
    const made = this.#subscription;
    await made.catch((error: unknown) => {
      // So that the next change of the catalogue tries again.
      if (this.#subscription === made) this.stop();
      throw error;
    });
  }

  stop(): void {
    this.#subscription?.then(
      (unsubscribe) => unsubscribe(),
      () => {},
    );
    this.#source = undefined;
    this.#subscription = undefined;
  }
}
