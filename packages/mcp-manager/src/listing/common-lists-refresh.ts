import type { Feature, Listing, ListRead } from "@postern/mcp-wire";

const MIN_INTERVAL_MS = 500;
const MAX_INTERVAL_MS = 300_000;
/** How long a client's list request waits for the read. If it takes longer, clients get a list-changed notification. */
const EXPECTED_MS = 1000;

export interface CommonListsRefreshOptions {
  /** Reads the common lists from a connection that nobody has used, which may mean starting a process. */
  read(): Promise<unknown>;
  listing(): Listing;
  /** Whether a principal has a connection of its own, and so does not depend on the common lists. */
  isConnected(principalId: string): boolean;
}

/**
 * Decides when to read the common lists again after a list changed on one caller's connection. That costs a new
 * connection, so it is done only if someone would see the result, and with backoff while they turn out unchanged.
 */
export class CommonListsRefresh {
  readonly #options: CommonListsRefreshOptions;
  /** The principals that have listed the server's prompts or resources. */
  readonly #readers = new Set<string>();
  #isStale = false;
  #isDue = false;
  #intervalMs = MIN_INTERVAL_MS;
  #pause: NodeJS.Timeout | undefined;
  running: ListRead | undefined;

  constructor(options: CommonListsRefreshOptions) {
    this.#options = options;
  }

  /** A list changed on a dedicated connection. Tools are always read again: an administrator must review them. */
  markStale(feature: Feature): void {
    this.#isStale = true;
    if (feature === "tools" || [...this.#readers].some((id) => !this.#options.isConnected(id))) this.#run();
  }

  listedBy(principalId: string): void {
    this.#readers.add(principalId);
    if (this.#isStale && !this.#options.isConnected(principalId)) this.#run();
  }

  forget(principalId: string): void {
    this.#readers.delete(principalId);
  }

  stop(): void {
    this.#isDue = false;
    clearTimeout(this.#pause);
  }

  #run(): void {
    this.#isDue = true;
    if (this.running || this.#pause) return;
    this.#isDue = this.#isStale = false;
    const { read, listing } = this.#options;
    const before = listing();
    const pause = (): void => {
      const { tools, prompts, resources } = listing();
      const changed = tools !== before.tools || prompts !== before.prompts || resources !== before.resources;
      this.#intervalMs = changed ? MIN_INTERVAL_MS : Math.min(2 * this.#intervalMs, MAX_INTERVAL_MS);
      this.running = undefined;
      this.#pause = setTimeout(() => {
        this.#pause = undefined;
        if (this.#isDue) this.#run();
      }, this.#intervalMs).unref();
    };
    this.running = { done: read().then(pause, pause), expectedBy: performance.now() + EXPECTED_MS };
  }
}
