import type { PosternError } from "@postern/core";
import type { Era, Exchanged } from "@postern/mcp-wire";

export interface Outbound {
  text: string;
  /** Set for a request, whose reply is awaited. */
  id?: number;
  /** What HTTP must say of this message beside its body. */
  headers?: Record<string, string> | undefined;
}

/** Moves text to and from one server, and never looks inside it. */
export interface Transport {
  /** Whether each request has a stream of its own, which is closed to cancel it in the 2026 era. */
  readonly streamsPerRequest: boolean;
  /** Whether the server can reach us again after a request: over HTTP, only within a session. */
  readonly continuous: boolean;
  readonly isProcess?: boolean;
  /** Whether the server can keep state for this connection: in a process, in a session, or by a cookie. */
  readonly keepsState: boolean;
  /** Whether the latest request was turned away for coming too often. */
  readonly isThrottled?: boolean;
  /** Never rejects. For a notification, resolves once the server has it, where that can be known. */
  send(message: Outbound): void | Promise<void>;
  /** Takes back a request that has not left yet. Says whether it did. */
  withdraw?(id: number): boolean;
  /** Nothing more is wanted for this request. */
  release?(id: number, abandoned: boolean): void;
  agreed?(era: Era, version: string): void;
  /** Starts taking what the server sends unasked. */
  listen?(): Promise<void>;
  close(): Promise<void>;
}

export interface TransportEvents {
  /** `relatedId` is the request on whose own stream they came. */
  message(bytes: Buffer, relatedId?: number): void;
  oversized(head: string, tail: string): void;
  /** This request will get no reply. */
  failed(id: number, error: PosternError): void;
  /** The server may have gone; worth checking. */
  suspect(): void;
  /** A response, not delivered yet, sets the connection's first cookie. Says whether to keep cookies. */
  acceptsState?(): boolean;
  /** The server can reach us again, after a gap that it will not replay. */
  missed(): void;
  closed(reason: string): void;
}

export function isEventStream({ status, headers }: Exchanged): boolean {
  return status === 200 && /^text\/event-stream/i.test(String(headers["content-type"]));
}
