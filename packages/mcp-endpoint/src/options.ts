import type { Auditor, Limits as CoreLimits, Logger, Peers } from "@postern/core";
import type { Catalogue } from "./catalogue.js";
import type { Forwarder } from "./http/forwarder.js";
import type { UnreadReplies } from "./http/unread-replies.js";
import type { Limits } from "./limits.js";

export interface EndpointOptions {
  catalogue: Catalogue;
  /** Any of `endpointLimits` that it lacks get their defaults. */
  limits: CoreLimits & Partial<Limits>;
  logger: Logger;
  /** Signs the `requestState` that a 2026 client sends back with its input responses. At least 32 bytes. */
  stateKey: Uint8Array;
  /** The id that this gateway sends to upstreams. A client with the same id is this gateway, and is refused. */
  instance?: string;
  /** The other replicas, if there may be any. */
  peers?: Peers | undefined;
  /** Needed with `peers`. All of a replica's endpoints share one. */
  forwarder?: Forwarder | undefined;
  /** Records the calls that are refused because of unread replies. */
  audit?: Pick<Auditor, "recordRefusal"> | undefined;
  /** Lets several endpoints share one memory budget for unread replies. */
  unread?: UnreadReplies;
  /** Keeps this endpoint's sessions apart from those of other endpoints with the same `peers`. */
  name?: string;
  /** Serve 2025 clients without sessions: each request stands alone. */
  stateless?: boolean;
  /** The URL of the HTTP+SSE transport, where it is known. */
  sseUrl?(): string | undefined;
}

/** The options, once the default limits have been filled in. */
export type EndpointSettings = EndpointOptions & { limits: Limits };
