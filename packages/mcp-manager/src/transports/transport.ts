import type { PosternError } from "@postern/core";
import type { Body, Era, Exchanged } from "@postern/mcp-wire";

export interface Outbound {
  body: Body;
  /** Set for a request, whose reply is awaited. */
  id?: number;
  /** HTTP headers that must go with this message. */
  headers?: Record<string, string> | undefined;
}

/** Moves messages to and from one server, and never looks inside them. */
export interface Transport {
  /** Whether each request has a stream of its own, which is closed to cancel it in the 2026 era. */
  readonly streamsPerRequest: boolean;
  /** Whether the server can send us messages outside a response. Over HTTP it can only within a session. */
  readonly hasBackChannel: boolean;
  readonly isProcess?: boolean;
  /** Whether the server can keep state for this connection: in a process, in a session, or by a cookie. */
  readonly keepsState: boolean;
  /** Whether the latest request was answered with HTTP 429. */
  readonly isThrottled?: boolean;
  /** Never rejects. For a notification, resolves once the server has it, where that can be known. */
  send(message: Outbound): void | Promise<void>;
  /** Takes back a request that has not left yet. Says whether it did. */
  withdraw?(id: number): boolean;
  /** Frees what is held for a request that has been answered or abandoned. */
  release?(id: number, abandoned: boolean): void;
  onNegotiated?(era: Era, version: string): void;
  /** Opens the stream on which the server sends messages outside any request. */
  listen?(): Promise<void>;
  close(): Promise<void>;
}

export interface TransportEvents {
  /** `relatedId` is the request on whose own stream the message came. A promise means that delivery takes a while. */
  message(bytes: Buffer, relatedId?: number): void | Promise<void>;
  /** A message passed the size limit. Its two ends may still show which request it answers. */
  oversized(head: string, tail: string): void;
  /** This request will get no reply. */
  failed(id: number, error: PosternError): void;
  /** The server may have gone, so its health should be checked. */
  maybeDown(): void;
  /** A response, not delivered yet, sets the connection's first cookie. Says whether to keep cookies. */
  acceptsState?(): boolean;
  /** The server's stream is back, and notifications sent while it was down will not be replayed. */
  notificationsMissed(): void;
  closed(reason: string): void;
}

export function isEventStream({ status, headers }: Exchanged): boolean {
  return status === 200 && /^text\/event-stream/i.test(String(headers["content-type"]));
}
