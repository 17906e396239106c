import type { JsonObject, LogLevel } from "@postern/mcp-wire";
import type { EarlyCancellation } from "./request-tracker.js";

/** The stored state from which any replica can serve a session. */
export interface SessionRecord {
  capabilities: JsonObject;
  logLevel?: LogLevel | undefined;
  /** The URIs of the resources that it subscribes to. */
  watched: string[];
  /** The replica at which its stream was opened, until the client hangs up. */
  streamAt?: string | undefined;
  /** Early cancellations, stored for a replica that first loads the session to serve the cancelled request. */
  cancelledEarly?: EarlyCancellation[] | undefined;
}

/** What the copies of one session send each other. */
export type PeerMessage =
  /** The client's reply to a request of ours, for the replica that made the request. */
  | { answer: string }
  /** A message to the client, for the replica that has its stream. */
  | { send: string }
  /** The key of a request to cancel. Each replica says whether it has seen that request. */
  | { cancel: string }
  /** The key of an early cancellation whose request has been found. */
  | { forgetCancel: string }
  /** Each replica says whether it has served the session this recently. */
  | { usedWithinMs: number };

/** What a session needs in order to be served by several replicas. */
export interface Replication {
  /** Whether the client's stream is open at another replica. */
  readonly streamsElsewhere: boolean;
  update(change: (record: SessionRecord) => Partial<SessionRecord>): Promise<void>;
  broadcast(message: PeerMessage): void;
  /** Calls `open` once the stream is this replica's. A stream that is open at another replica ends. */
  claimStream(open: () => void): Promise<void>;
  streamClosed(): void;
  /** Cancels a request that this replica has not seen, at whichever replica has it or gets it later. Never rejects. */
  cancel(key: string): Promise<void>;
  /** Has every replica forget an early cancellation, so that its id can be used again. Never rejects. */
  forgetCancel(key: string): Promise<void>;
  /** Ends the session on every replica. */
  remove(): Promise<void>;
  /** As `remove`, but a failure is only logged. */
  end(): void;
  /** Ends a session that has been idle here for `idleMs`, unless another replica has served it since. */
  removeUnlessUsed(idleMs: number): Promise<void>;
  /** Stops following the record. The session goes on at the other replicas. */
  detach(): void;
}
