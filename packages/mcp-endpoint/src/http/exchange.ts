import { PosternError, type Principal } from "@postern/core";
import { type Body, bytesOf, type Piece } from "@postern/mcp-wire";
import type { UnreadReplies } from "./unread-replies.js";

export type HeaderMap = Record<string, string>;

/** Called with the bytes of a request's body received so far. It may refuse the body by throwing. */
export type OnGrowth = (bytes: number) => void;

/** The body of a streamed response. */
export interface Sink {
  /** Bytes that were written and that the client has not yet taken. */
  readonly backlog: number;
  write(piece: Piece): void;
  end(): void;
  /** Drops the connection, and whatever is waiting to be sent. */
  destroy(): void;
}

/** One HTTP request and its response: all that the endpoint needs of Node's pair, or of `fetch`'s. */
export interface Exchange {
  readonly method: string;
  /** The path or URL, with its query. */
  readonly url: string;
  /** Whether the client has hung up. */
  readonly gone: boolean;
  /** Whose share of memory the response counts against while it waits to be read. */
  account?: { unread: UnreadReplies; principal: Principal } | undefined;
  /** `name` is in lower case. */
  header(name: string): string | undefined;
  headers(): HeaderMap;
  /** Rejects with `too_large` as soon as the limit is passed. */
  body(maxBytes: number, onGrowth?: OnGrowth): Promise<Buffer>;
  respond(status: number, headers: HeaderMap, body?: Body): void;
  stream(headers: HeaderMap): Sink;
  /** Tells `listener` if the client goes before the response has ended. */
  onHangUp(listener: () => void): void;
}

export function requestTooLarge(maxBytes: number): PosternError {
  return new PosternError("too_large", `The request is larger than limits.message_size (${maxBytes} bytes).`);
}

/** The error for a body that the host application consumed. `what` says what that application did. */
export function bodyTaken(what: string): PosternError {
  return new PosternError(
    "invalid_config",
    `The application that mounts this gateway ${what}. It must mount gateway.handle ahead of its body parsers, or give it the raw body.`,
  );
}

/** A body as pieces whose sizes are in bytes, and the sum of those. */
export function sizedPieces(body: Body): [pieces: Uint8Array[], length: number] {
  const pieces = piecesOf(body).map(bytesOf);
  return [pieces, pieces.reduce((sum, piece) => sum + piece.length, 0)];
}

export function piecesOf(body: Body): readonly Piece[] {
  return typeof body === "string" ? [body] : body;
}
