import type { Cancellation } from "./concurrency/cancellation.js";

/** What a handler is given when another replica asks it something. */
export interface Answering {
  /** Sends something ahead of the answer. */
  emit(event: unknown): Promise<void>;
  /** Fires if whoever asked gives up, or goes. */
  cancellation: Cancellation;
}

export interface Asking<Event> {
  onEvent?(event: Event): void;
  cancellation?: Cancellation;
}

/** Values that all replicas see, which outlast the one that wrote them. */
export interface SharedRecords {
  create(key: string, value: unknown, until: number): Promise<void>;
  /** Does nothing if the record has gone. It resolves once this replica's follower has been told. */
  update<Value>(key: string, change: (value: Value) => Value): Promise<void>;
  extend(key: string, until: number): Promise<void>;
  remove(key: string): Promise<void>;
  /**
   * Tells `listener` the value before it resolves, and again when that may have changed. Undefined is "no such
   * record", and is the last that it hears. Gives the function that stops it sooner.
   */
  follow<Value>(key: string, listener: (value: Value | undefined) => void): Promise<() => void>;
}

/** The other replicas of a gateway. All that passes between them is JSON. */
export interface Peers {
  /** This replica's, for the life of the process. */
  readonly id: string;
  readonly records: SharedRecords;
  others(): Promise<string[]>;
  /** Takes what is told or asked under a topic. Gives the function that stops that. */
  on<Body>(topic: string, handler: (body: Body, answering: Answering) => unknown): () => void;
  /** Tells all the others, and does not wait for them. */
  tell(topic: string, body: unknown): Promise<void>;
  /** Rejects with `not_found` if there is no such replica, and with `outcome_unknown` if it goes before it answers. */
  ask<Answer, Event = never>(replica: string, topic: string, body: unknown, asking?: Asking<Event>): Promise<Answer>;
  /** The answers of the others, but for any that goes meanwhile or has no handler. */
  askAll<Answer>(topic: string, body?: unknown): Promise<Answer[]>;
}

/** Prefixes an id with this replica's, so that another replica can tell where to forward a request about it. */
export const heldBy = (peers: Peers | undefined, id: string): string => (peers ? `${peers.id}~${id}` : id);

/** The other replica that an id names, if it does. */
export function holderOf(peers: Peers | undefined, id: string): string | undefined {
  const holder = peers && /^([\da-f]{12})~/.exec(id)?.[1];
  return holder === peers?.id ? undefined : holder;
}
