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
import type { Connection, Greeting } from "./connection.js";
import { OUR_CAPABILITIES } from "./envelope.js";
import { HttpRefusal } from "./transports/http-refusal.js";

/** How long a silent server gets to answer the probe before the old handshake is tried behind it. */
const PROBE_PATIENCE_MS = 2000;

/** The server answered `initialize` with an error. */
export class HandshakeRefusal extends PosternError {
  constructor(said: string) {
    super("upstream_failed", `it refused the handshake: ${said}`);
  }
}

function greetingFrom(era: Era, version: string, result: Json<JsonObject>): Greeting {
  const [capabilities, instructions] = ["capabilities", "instructions"].map((name) => result.get(name)?.value);
  const info = (result.get("serverInfo") ?? result.get("_meta")?.get(Meta.serverInfo))?.value;
  return {
    era,
    version,
    capabilities: isObject(capabilities) ? (capabilities as Greeting["capabilities"]) : {},
    instructions: typeof instructions === "string" ? instructions : undefined,
    serverInfo: isObject(info) ? `${info.name} ${info.version}` : undefined,
  };
}

/** Whether it refused the version and yet lists it as supported, as a fleet in mid-upgrade may. */
function offersModern({ error }: Reply): boolean {
  const supported = error?.get("data")?.get("supported")?.items ?? [];
  return error?.value.code === RpcCode.UnsupportedVersion && supported.some(({ value }) => value === MODERN_VERSION);
}

/** Undefined when the server answered in any way but as one of the 2026 era. */
async function discover(connection: Connection): Promise<Greeting | undefined> {
  try {
    const ask = (): Promise<Reply> => connection.request("server/discover", connection.introduction, { era: "modern" });
    const first = await ask();
    const { result } = offersModern(first) ? await ask() : first;
    const versions = result?.value.supportedVersions;
    const modern = result && Array.isArray(versions) && versions.includes(MODERN_VERSION);
    return modern ? greetingFrom("modern", MODERN_VERSION, result) : undefined;
  } catch (error) {
    if (error instanceof HttpRefusal) return undefined;
    throw error;
  }
}

async function initialize(connection: Connection): Promise<Greeting> {
  const offer = { protocolVersion: LEGACY_VERSION, capabilities: OUR_CAPABILITIES, clientInfo: IDENTITY };
  const { result, error } = await connection.request("initialize", connection.introduction.with(offer), {
    era: "legacy",
  });
  if (error) throw new HandshakeRefusal(error.value.message);
  const version = String(result.get("protocolVersion")?.value);
  if (SUPPORTED_PROTOCOL_VERSIONS.includes(version)) return greetingFrom("legacy", version, result);
  throw new PosternError("upstream_failed", `it speaks the protocol version "${version}", which Postern does not`);
}

async function agree(connection: Connection, greeting: Greeting): Promise<Connection> {
  connection.greeting = greeting;
  connection.transport.agreed?.(greeting.era, greeting.version);
  if (greeting.era === "legacy") {
    await connection.notify("notifications/initialized");
    await connection.transport.listen?.();
  }
  return connection;
}

async function greet(connection: Connection, era: Era): Promise<Connection> {
  const greeting = era === "legacy" ? await initialize(connection) : await discover(connection);
  if (!greeting) throw new PosternError("upstream_failed", `it no longer speaks ${MODERN_VERSION}`);
  return agree(connection, greeting);
}

/** The server took the probe and then stopped answering, as some old ones do. */
class SilencedByProbe extends PosternError {
  constructor() {
    super("outcome_unknown", "it fell silent after it was asked for its protocol versions");
  }
}

/**
 * Any answer shows that the server is reading. The method is cheap and in both eras, as `ping` is not, and in the
 * 2026 envelope it can't tie the connection to the old one.
 */
function signOfLife(connection: Connection): Promise<unknown> {
  return connection.request("resources/templates/list", connection.introduction, { era: "modern" }).catch(() => {});
}

/** Finds the era of a server that may speak either, and may be slow to start or ignore the probe. */
async function probe(connection: Connection, silenceMs: number): Promise<Connection> {
  // A process that has yet to start and one that the probe has silenced look alike, but for their answer to this.
  const isUp = connection.transport.isProcess ? signOfLife(connection) : Promise.resolve();
  await settlesWithin(isUp, PROBE_PATIENCE_MS / 2);
  const discovery = discover(connection);
  if (await settlesWithin(discovery, connection.transport.isProcess ? PROBE_PATIENCE_MS / 2 : PROBE_PATIENCE_MS)) {
    return agree(connection, (await discovery) ?? (await initialize(connection)));
  }
  if (!connection.transport.isProcess) return agree(connection, await firstGreeting(connection, discovery));
  const isStillUp = signOfLife(connection);
  const greeting = firstGreeting(connection, discovery);
  const silenced = isUp.then(async () => {
    const answered = await settlesWithin(Promise.race([isStillUp, greeting]), silenceMs);
    return answered ? greeting : Promise.reject(new SilencedByProbe());
  });
  return agree(connection, await Promise.race([greeting, silenced]));
}

/** Sends the old handshake behind a probe that has had no answer yet, and takes whichever works. */
async function firstGreeting(connection: Connection, discovery: Promise<Greeting | undefined>): Promise<Greeting> {
  const handshake = initialize(connection);
  const greeting = await Promise.race([
    discovery.then((modern) => modern ?? handshake),
    handshake.catch(async (error) => (await discovery) ?? Promise.reject(error)),
  ]);
  if (greeting.era === "legacy" || !connection.transport.isProcess) return greeting;
  // It was only slow. A process with both eras may have let the handshake tie it to the old one.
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
    return await cancellation.race(era ? greet(connection, era) : probe(connection, silenceMs));
  } catch (error) {
    await connection.close(messageOf(error));
    if (era || PosternError.from(error).code !== "outcome_unknown") throw error;
    return handshake({ ...options, era: "legacy" });
  }
}
