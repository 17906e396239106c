import { PosternError } from "@postern/core";
import type { ResourceSubscriber } from "@postern/mcp-wire";
import type { UpdateListener, UpstreamServer } from "../sources/upstream-server.js";
import { withUri } from "../sources/uri-namespace.js";
import type { Located } from "./view.js";

/** One client's subscription to one resource. It moves to whichever server has that resource. */
export class ResourceWatch {
  readonly uri: string;
  readonly watcher: ResourceSubscriber;
  readonly #listener: UpdateListener;
  #upstream: UpstreamServer | undefined;
  #subscription: Promise<() => void> | undefined;

  constructor(uri: string, watcher: ResourceSubscriber, listener: UpdateListener) {
    this.uri = uri;
    this.watcher = watcher;
    this.#listener = listener;
  }

  async moveTo(located: Located | undefined): Promise<void> {
    if (located?.server.upstream === this.#upstream) return;
    this.stop();
    if (!located) return;
    const { upstream, uris, listing } = located.server;
    if (!listing.capabilities.resources?.subscribe) {
      throw new PosternError("invalid_input", `The server "${upstream.id}" does not offer subscriptions.`);
    }
    // Updates use the URI in the form that the client subscribed to, with or without the namespace.
    const expose = (own: string): string => (uris && located.uri !== this.uri ? uris.qualify(own) : own);
    const { credentials } = upstream.secrets.seenBy?.(this.watcher.principal) ?? upstream.secrets;
    this.#upstream = upstream;
    this.#subscription = upstream.watch(located.uri, this.watcher, (params) =>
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
    this.#upstream = undefined;
    this.#subscription = undefined;
  }
}
