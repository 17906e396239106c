import { SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/server";
import { type Cancellation, PosternError, settlesWithin } from "@postern/core";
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

/** Finds the era of a server that may speak either, and may be slow to start or ignore the probe. */
async function probe(open: () => Connection, connection: Connection, onSlow: () => void): Promise<Connection> {
  const discovery = discover(connection);
  if (await settlesWithin(discovery, PROBE_PATIENCE_MS)) {
    return agree(connection, (await discovery) ?? (await initialize(connection)));
  }
  const handshake = initialize(connection);
  const greeting = await Promise.race([
    discovery.then((modern) => modern ?? handshake),
    handshake.catch(async (error) => (await discovery) ?? Promise.reject(error)),
  ]);
  if (greeting.era === "legacy") return agree(connection, greeting);
  // It was only slow. The handshake behind the probe may have tied this connection to the old era.
  onSlow();
  await connection.close("it is being connected again");
  return greet(open(), "modern");
}

export interface HandshakeOptions {
  open(): Connection;
  /** Absent where it is not known yet. */
  era: Era | undefined;
  timeoutMs: number;
  cancellation: Cancellation;
  /** It is of the 2026 era, and so slow to start that finding this out takes two starts. */
  onSlow(): void;
}

/** Connects and agrees on an era. Whatever it opened, but for the connection that it gives, is closed. */
export async function handshake(options: HandshakeOptions): Promise<Connection> {
  const { open, era, timeoutMs, cancellation, onSlow } = options;
  const opened: Connection[] = [];
  let chosen: Connection | undefined;
  let over = false;
  const openOne = (): Connection => {
    if (over) throw new PosternError("cancelled", "The connection is no longer wanted.");
    const connection = open();
    opened.push(connection);
    return connection;
  };
  const negotiate = async (): Promise<Connection> => {
    if (era) return greet(openOne(), era);
    const probing = probe(openOne, openOne(), onSlow);
    // Some old servers exit on the probe, and some never answer anything again. Those get a fresh start without it.
    const afresh = settlesWithin(probing, timeoutMs / 2).then(async (settled) => {
      const survived =
        settled &&
        (await probing.then(
          () => true,
          (error) => error.code !== "outcome_unknown",
        ));
      return survived ? probing : greet(openOne(), "legacy");
    });
    return Promise.any([probing, afresh]).catch(() => afresh);
  };
  try {
    chosen = await cancellation.race(negotiate());
    return chosen;
  } finally {
    over = true;
    await Promise.all(opened.filter((other) => other !== chosen).map((other) => other.close("it was not needed")));
  }
}
