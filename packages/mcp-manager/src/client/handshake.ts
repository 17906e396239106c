import { SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/server";
import { type Cancellation, messageOf, PosternError, settlesWithin } from "@postern/core";
import {
  type Era,
  IDENTITY,
  isObject,
  type Json,
  type JsonObject,
  LEGACY_VERSION,
  Meta,
  MODERN_VERSION,
  type Reply,
  RpcCode,
} from "@postern/mcp-wire";
import { HttpStatusError } from "../transports/http-errors.js";
import type { Connection } from "./connection.js";
import { OUR_CAPABILITIES } from "./envelope.js";
import type { Negotiated } from "./negotiated.js";

/** How long a silent server gets to answer the `server/discover` probe before `initialize` is sent as well. */
const PROBE_WAIT_MS = 2000;

/** The server answered `initialize` with an error. */
export class HandshakeRefusal extends PosternError {
  constructor(said: string) {
    super("upstream_failed", `it refused the handshake: ${said}`);
  }
}

function negotiatedFrom(era: Era, version: string, result: Json<JsonObject>): Negotiated {
  const [capabilities, instructions] = ["capabilities", "instructions"].map((name) => result.get(name)?.value);
  const info = (result.get("serverInfo") ?? result.get("_meta")?.get(Meta.serverInfo))?.value;
  return {
    era,
    version,
    capabilities: isObject(capabilities) ? (capabilities as Negotiated["capabilities"]) : {},
    instructions: typeof instructions === "string" ? instructions : undefined,
    serverInfo: isObject(info) ? `${info.name} ${info.version}` : undefined,
  };
}

/** Whether the server refused the 2026 version yet lists it as supported, as a fleet in mid-upgrade may. */
function offersModern({ error }: Reply): boolean {
  const supported = error?.get("data")?.get("supported")?.items ?? [];
  return error?.value.code === RpcCode.UnsupportedVersion && supported.some(({ value }) => value === MODERN_VERSION);
}

/** Sends the 2026 era's `server/discover`. Undefined if the answer is not that of a 2026 server. */
async function discover(connection: Connection): Promise<Negotiated | undefined> {
  try {
    const ask = (): Promise<Reply> =>
      connection.request("server/discover", connection.loopDetectionParams, { era: "modern" });
    const first = await ask();
    const { result } = offersModern(first) ? await ask() : first;
    const versions = result?.value.supportedVersions;
    const modern = result && Array.isArray(versions) && versions.includes(MODERN_VERSION);
    return modern ? negotiatedFrom("modern", MODERN_VERSION, result) : undefined;
  } catch (error) {
    if (error instanceof HttpStatusError) return undefined;
    throw error;
  }
}

async function initialize(connection: Connection): Promise<Negotiated> {
  const offer = { protocolVersion: LEGACY_VERSION, capabilities: OUR_CAPABILITIES, clientInfo: IDENTITY };
  const { result, error } = await connection.request("initialize", connection.loopDetectionParams.with(offer), {
    era: "legacy",
  });
  if (error) throw new HandshakeRefusal(error.value.message);
  const version = String(result.get("protocolVersion")?.value);
  if (SUPPORTED_PROTOCOL_VERSIONS.includes(version)) return negotiatedFrom("legacy", version, result);
  throw new PosternError("upstream_failed", `it speaks the protocol version "${version}", which Postern does not`);
}

async function finishHandshake(connection: Connection, negotiated: Negotiated): Promise<Connection> {
  connection.negotiated = negotiated;
  connection.transport.onNegotiated?.(negotiated.era, negotiated.version);
  if (negotiated.era === "legacy") {
    await connection.notify("notifications/initialized");
    await connection.transport.listen?.();
  }
  return connection;
}

async function negotiate(connection: Connection, era: Era): Promise<Connection> {
  const negotiated = era === "legacy" ? await initialize(connection) : await discover(connection);
  if (!negotiated) throw new PosternError("upstream_failed", `it no longer speaks ${MODERN_VERSION}`);
  return finishHandshake(connection, negotiated);
}

/** The server stopped answering after the probe, as some 2025 servers do. */
class SilencedByProbe extends PosternError {
  constructor() {
    super("outcome_unknown", "it fell silent after it was asked for its protocol versions");
  }
}

/**
 * Checks that the server is reading its input: any reply will do. Unlike `ping`, this cheap method exists in both eras,
 * and in the 2026 envelope it can't lock the connection to the 2025 era.
 */
function livenessProbe(connection: Connection): Promise<unknown> {
  return connection
    .request("resources/templates/list", connection.loopDetectionParams, { era: "modern" })
    .catch(() => {});
}

/** Finds the era of a server that may speak either, and may be slow to start or ignore the probe. */
async function probe(connection: Connection, silenceMs: number): Promise<Connection> {
  // A reply before the probe shows that the process has started, so later silence is the probe's doing.
  const isUp = connection.transport.isProcess ? livenessProbe(connection) : Promise.resolve();
  await settlesWithin(isUp, PROBE_WAIT_MS / 2);
  const discovery = discover(connection);
  if (await settlesWithin(discovery, connection.transport.isProcess ? PROBE_WAIT_MS / 2 : PROBE_WAIT_MS)) {
    return finishHandshake(connection, (await discovery) ?? (await initialize(connection)));
  }
  if (!connection.transport.isProcess) return finishHandshake(connection, await raceHandshakes(connection, discovery));
  const isStillUp = livenessProbe(connection);
  const negotiated = raceHandshakes(connection, discovery);
  const silenced = isUp.then(async () => {
    const answered = await settlesWithin(Promise.race([isStillUp, negotiated]), silenceMs);
    return answered ? negotiated : Promise.reject(new SilencedByProbe());
  });
  return finishHandshake(connection, await Promise.race([negotiated, silenced]));
}

/** Sends `initialize` while the probe is still unanswered, and takes whichever succeeds. */
async function raceHandshakes(connection: Connection, discovery: Promise<Negotiated | undefined>): Promise<Negotiated> {
  const handshake = initialize(connection);
  const negotiated = await Promise.race([
    discovery.then((modern) => modern ?? handshake),
    handshake.catch(async (error) => (await discovery) ?? Promise.reject(error)),
  ]);
  if (negotiated.era === "legacy" || !connection.transport.isProcess) return negotiated;
  // The probe was only slow. But `initialize` may have locked a process with both eras to 2025, so ask again.
  return (await discover(connection)) ?? handshake;
}

export interface HandshakeOptions {
  open(): Connection;
  /** Absent where it is not known yet. */
  era: Era | undefined;
  /** How long a process that has answered once may then be silent. */
  silenceMs: number;
  cancellation: Cancellation;
}

/** Connects and agrees on an era. A server is started again only if the probe has ended or silenced it. */
export async function handshake(options: HandshakeOptions): Promise<Connection> {
  const { open, era, silenceMs, cancellation } = options;
  if (cancellation.reason) throw cancellation.reason;
  const connection = open();
  try {
    return await cancellation.race(era ? negotiate(connection, era) : probe(connection, silenceMs));
  } catch (error) {
    await connection.close(messageOf(error));
    if (era || PosternError.from(error).code !== "outcome_unknown") throw error;
    return handshake({ ...options, era: "legacy" });
  }
}
