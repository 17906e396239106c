import type { Cancellation } from "./concurrency/cancellation.js";

/** What a handler is given when another replica asks it something. */
export interface Answering {
  /** Sends something ahead of the answer. */
  emit(event: unknown): Promise<void>;
  /** Fires if the asking replica cancels or stops. */
  cancellation: Cancellation;
}

export interface Asking<Event> {
  onEvent?(event: Event): void;
  cancellation?: Cancellation;
}

/** Values that all replicas see, which outlast the one that wrote them. */
export interface SharedRecords {
  create(key: string, value: unknown, until: number): Promise<void>;
  /** Does nothing if the record is gone. Resolves once this replica's `follow` listener has seen the change. */
  update<Value>(key: string, change: (value: Value) => Value): Promise<void>;
  extend(key: string, until: number): Promise<void>;
  remove(key: string): Promise<void>;
  /**
   * Calls `listener` with the current value before resolving, and again whenever it may have changed. The last call
   * passes undefined, meaning "no such record". Resolves with a function that stops following sooner.
   */
  follow<Value>(key: string, listener: (value: Value | undefined) => void): Promise<() => void>;
}

/** The other replicas of a gateway. All that passes between them is JSON. */
export interface Peers {
  /** This replica's id, fixed for the life of the process. */
  readonly id: string;
  readonly records: SharedRecords;
  others(): Promise<string[]>;
  /** Handles other replicas' `tell` and `ask` messages on a topic. Returns a function that unsubscribes. */
  on<Body>(topic: string, handler: (body: Body, answering: Answering) => unknown): () => void;
  /** Tells all the others, and does not wait for them. */
  tell(topic: string, body: unknown): Promise<void>;
  /** Rejects with `not_found` for an unknown replica, and `outcome_unknown` if it stops before answering. */
  ask<Answer, Event = never>(replica: string, topic: string, body: unknown, asking?: Asking<Event>): Promise<Answer>;
  /** Asks all other replicas. One that stops meanwhile, or has no handler, is left out of the answers. */
  askAll<Answer>(topic: string, body?: unknown): Promise<Answer[]>;
}

/** Prefixes an id with this replica's, so that another replica can tell where to forward a request about it. */
export const heldBy = (peers: Peers | undefined, id: string): string => (peers ? `${peers.id}~${id}` : id);

/** The replica in an id's `heldBy` prefix. Undefined if there is no prefix, or it names this replica. */
export function holderOf(peers: Peers | undefined, id: string): string | undefined {
  const holder = peers && /^([\da-f]{12})~/.exec(id)?.[1];
  return holder === peers?.id ? undefined : holder;
}
