import { isProxied, proxyAgentFor } from "@postern/core/network";
import { WebSocket } from "ws";
import { ChatError } from "../chat-api.js";
import { REQUEST_TIMEOUT_MS } from "./request.js";

export interface JsonSocket {
  send(frame: object): void;
  /** Drops the connection without a closing handshake, which a dead peer would never answer. */
  drop(): void;
  /** Resolves with the close code. Rejects if the connection could not be made. */
  closed: Promise<number>;
}

const PING_EVERY_MS = 15_000;

/** Opens a WebSocket of JSON frames, through the environment's proxy if any. It is dropped if it falls silent. */
export async function openJsonSocket<Frame>(
  address: string | URL,
  signal: AbortSignal,
  onFrame: (frame: Frame, socket: JsonSocket) => void,
): Promise<JsonSocket> {
  const asHttp = new URL(String(address).replace(/^ws/, "http"));
  const agent = isProxied(asHttp) ? await proxyAgentFor(asHttp) : undefined;
  signal.throwIfAborted();
  const socket = new WebSocket(address, { handshakeTimeout: REQUEST_TIMEOUT_MS, ...(agent && { agent }) });
  const drop = (): void => socket.terminate();
  signal.addEventListener("abort", drop);

  let silences = 0;
  const watchdog = setInterval(() => {
    if (++silences > 2) drop();
    else if (socket.readyState === WebSocket.OPEN) socket.ping();
  }, PING_EVERY_MS).unref();
  for (const event of ["message", "ping", "pong"])
    socket.on(event, () => {
      silences = 0;
    });

  const json: JsonSocket = {
    send: (frame) => socket.send(JSON.stringify(frame), () => {}),
    drop,
    closed: new Promise<number>((resolve, reject) => {
      socket.on("close", resolve).on("error", (error) => reject(ChatError.unreachable(error)));
      socket.on("message", (data) => {
        try {
          onFrame(JSON.parse(String(data)), json);
        } catch {
          reject(new ChatError("other", "it sent a frame that could not be read"));
          drop();
        }
      });
    }).finally(() => {
      clearInterval(watchdog);
      signal.removeEventListener("abort", drop);
    }),
  };
  return json;
}
