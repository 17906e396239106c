import type { Socket } from "node:net";

/** What a connection's first bytes show it to be. "tls" is TLS that may carry HTTP/1. */
type Protocol = "http" | "tls" | "other";

const REQUEST_LINE = /^[A-Z-]{3,20} \S+ HTTP\/1\.[01]\r?\n/;
const PART_OF_REQUEST_LINE = /^[A-Z-]{1,20}(?: (?:[/*h]\S*(?: [HTP/01.]{0,8}\r?)?)?)?$/;
const MAX_HEAD_BYTES = 65_536;
const TLS_HANDSHAKE = 22;
const ALPN_EXTENSION = 16;

/** The protocols that a ClientHello offers (RFC 8446 4.1.2, RFC 7301). None if it names none or can't be read. */
function offeredProtocols(record: Buffer): string[] {
  const protocols: string[] = [];
  try {
    // Past the record's and the message's headers, the version and the random; then the session id, the cipher suites,
    // the compression methods and the extensions' length.
    let at = 43;
    at += 1 + record.readUInt8(at);
    at += 2 + record.readUInt16BE(at);
    at += 1 + record.readUInt8(at) + 2;
    while (record.readUInt16BE(at) !== ALPN_EXTENSION) at += 4 + record.readUInt16BE(at + 2);
    const end = at + 4 + record.readUInt16BE(at + 2);
    for (at += 6; at < end; at += 1 + record.readUInt8(at))
      protocols.push(record.toString("latin1", at + 1, at + 1 + record.readUInt8(at)));
  } catch {
    // The record has ended.
  }
  return protocols;
}

/** Undefined while more bytes are needed. */
function protocolOf(head: Buffer): Protocol | undefined {
  if (head[0] === TLS_HANDSHAKE && (head[1] ?? 3) === 3) {
    if (head.length < 5 || head.length < 5 + head.readUInt16BE(3)) return undefined;
    const offered = offeredProtocols(head.subarray(0, 5 + head.readUInt16BE(3)));
    return offered.length === 0 || offered.some((name) => name.startsWith("http/1.")) ? "tls" : "other";
  }
  const text = head.toString("latin1");
  if (REQUEST_LINE.test(text)) return "http";
  return head.length < MAX_HEAD_BYTES && PART_OF_REQUEST_LINE.test(text) ? undefined : "other";
}

/**
 * Reads until the protocol is known, and leaves both sockets paused, with what was read put back. A server that speaks
 * first, as in SSH or SMTP, does not speak HTTP.
 */
export function sniff(client: Socket, server: Socket): Promise<Protocol> {
  if (client.destroyed || server.destroyed) return Promise.resolve("other");
  return new Promise((resolve) => {
    let head = Buffer.alloc(0);
    const decide = (protocol: Protocol): void => {
      client.pause().off("data", onClientData).off("end", onEnd).off("close", onEnd);
      server.pause().off("data", onServerData).off("end", onEnd).off("close", onEnd);
      if (client.readableEnded) server.write(head);
      else if (head.length > 0) client.unshift(head);
      resolve(protocol);
    };
    const onEnd = (): void => decide("other");
    const onClientData = (chunk: Buffer): void => {
      head = Buffer.concat([head, chunk]);
      const protocol = protocolOf(head);
      if (protocol) decide(protocol);
    };
    const onServerData = (chunk: Buffer): void => {
      decide("other");
      server.unshift(chunk);
    };
    client.on("data", onClientData).on("end", onEnd).on("close", onEnd).resume();
    server.on("data", onServerData).on("end", onEnd).on("close", onEnd).resume();
  });
}
