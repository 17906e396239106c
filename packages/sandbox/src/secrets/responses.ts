import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex, Transform } from "node:stream";
import { buffer } from "node:stream/consumers";
import { finished, pipeline } from "node:stream/promises";
import { constants, createBrotliDecompress, createUnzip } from "node:zlib";
import { splice } from "./splice.js";
import type { Substitution } from "./substitution.js";
import { webSocketMask } from "./websocket-mask.js";

/** A body up to this size is masked whole, and so keeps a Content-Length. */
const MAX_BUFFERED_BYTES = 65_536;
const HOP_BY_HOP = ["connection", "keep-alive", "transfer-encoding", "trailer", "upgrade", "alt-svc"];

// Like browsers, these take an empty body.
const unzip = (): Transform => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
const DECODERS = new Map<string, () => Transform>([
  ["gzip", unzip],
  ["x-gzip", unzip],
  ["deflate", unzip],
  ["br", () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
]);

/** A message's headers as pairs, in their own order and letter case, but for those named in `without`. */
export function headersOf({ rawHeaders }: IncomingMessage, without: readonly string[] = []): [string, string][] {
  return rawHeaders.flatMap((name, at): [string, string][] =>
    at % 2 === 0 && !without.includes(name.toLowerCase()) ? [[name, rawHeaders[at + 1] as string]] : [],
  );
}

/** No compression is asked for, but a server may use it anyway. A body that can't be searched is not passed on. */
function decodersOf({ headers }: IncomingMessage): Transform[] {
  const codings = `${headers["content-encoding"] ?? ""},${headers["transfer-encoding"] ?? ""}`.toLowerCase();
  const used = codings.split(/[\s,]+/).filter((coding) => !["", "identity", "chunked"].includes(coding));
  return used.reverse().map((coding) => {
    const decoder = DECODERS.get(coding);
    if (decoder) return decoder();
    throw new Error(`its response has the encoding "${coding}", in which a secret could not be masked`);
  });
}

/** Passes a response on to the process, with placeholders in place of any secrets that it echoes. */
export async function relayResponse(from: IncomingMessage, to: ServerResponse, masks: Substitution): Promise<void> {
  const { statusCode = 502, statusMessage = "" } = from;
  const writeHead = (without: string[], more: string[] = []): void => {
    const headers = headersOf(from, [...HOP_BY_HOP, ...without]).flat();
    to.sendDate = false;
    to.writeHead(statusCode, masks.mask(statusMessage), [...headers.map((text) => masks.mask(text)), ...more]);
  };
  if (to.req.method === "HEAD" || statusCode === 204 || statusCode === 304) {
    writeHead([]);
    from.resume();
    return finished(to.end());
  }
  const decoders = decodersOf(from);
  if (decoders.length === 0 && Number(from.headers["content-length"]) <= MAX_BUFFERED_BYTES) {
    const body = masks.streamMask().next(await buffer(from), true);
    writeHead(["content-length"], ["Content-Length", String(body.length)]);
    return finished(to.end(body));
  }
  writeHead(["content-length", "content-encoding"]);
  to.flushHeaders();
  await pipeline([from, ...decoders, masks.transform(), to]);
}

/** Passes on the answer to a WebSocket handshake, and then the frames of both sides. */
export async function relayWebSocket(from: IncomingMessage, client: Duplex, masks: Substitution): Promise<void> {
  if (from.headers["sec-websocket-extensions"]) throw new Error("it chose a WebSocket extension that was not offered");
  const lines = ["HTTP/1.1 101 Switching Protocols", ...headersOf(from).map((pair) => pair.join(": "))];
  client.write(masks.mask(`${lines.join("\r\n")}\r\n\r\n`), "latin1");
  const frames = webSocketMask(masks);
  splice(client, from.socket, frames);
  await finished(frames);
}
