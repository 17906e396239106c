import { type Cancellation, type Principal, VERSION, type Via } from "@postern/core";
import { Json, type JsonObject } from "./json/json.js";
import type { Reply } from "./messages.js";
import type { MirroredParam } from "./mirrored-headers.js";

/** "legacy" is every revision with a handshake and sessions; "modern" is 2026-07-28, with neither. */
export type Era = "legacy" | "modern";

export const MODERN_VERSION = "2026-07-28";
export const LEGACY_VERSION = "2025-11-25";

export const IDENTITY: Json = Json.of({ name: "postern", version: VERSION });

export const Meta = {
  version: "io.modelcontextprotocol/protocolVersion",
  clientInfo: "io.modelcontextprotocol/clientInfo",
  capabilities: "io.modelcontextprotocol/clientCapabilities",
  logLevel: "io.modelcontextprotocol/logLevel",
  serverInfo: "io.modelcontextprotocol/serverInfo",
  subscriptionId: "io.modelcontextprotocol/subscriptionId",
  instance: "postern/instance",
  relatedTask: "io.modelcontextprotocol/related-task",
} as const;

export const LOG_LEVELS = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"] as const;

export type LogLevel = (typeof LOG_LEVELS)[number];

/** What a server lists, keyed as in its results. `id` is the field that names one item. */
export const LISTS = {
  tools: { method: "tools/list", feature: "tools", id: "name" },
  prompts: { method: "prompts/list", feature: "prompts", id: "name" },
  resources: { method: "resources/list", feature: "resources", id: "uri" },
  resourceTemplates: { method: "resources/templates/list", feature: "resources", id: "uriTemplate" },
} as const;

export type ListKind = keyof typeof LISTS;

export const LIST_KINDS = Object.keys(LISTS) as ListKind[];

export const FEATURES = ["tools", "prompts", "resources"] as const;

export type Feature = (typeof FEATURES)[number];

/** Everything that one server offers. Each list maps an item's name or URI to its definition as it came. */
export interface Listing extends Readonly<Record<ListKind, ReadonlyMap<string, Json<JsonObject>>>> {
  readonly capabilities: Readonly<Record<string, JsonObject | undefined>>;
  readonly instructions: string | undefined;
  /** False until the server has been read for the first time. */
  readonly complete: boolean;
}

/** A server's list, while it is being read again. */
export interface ListRead {
  readonly done: Promise<unknown>;
  /** By `performance.now()`. After this time, list requests stop waiting for the server. */
  readonly expectedBy: number;
}

/** The methods that the gateway passes on to whichever server owns the thing named. */
export type RelayedMethod = "tools/call" | "prompts/get" | "resources/read" | "completion/complete";

/** A request on its way to the server that owns the thing named, under that server's own name for it. */
export interface Relayed {
  readonly method: RelayedMethod;
  readonly params: Json<JsonObject>;
  /** For a tool call: the server's definition of the tool, and the arguments that it wants in headers too. */
  readonly tool?: Json<JsonObject>;
  readonly mirrored?: readonly MirroredParam[];
}

/** Stands for the sessionless client that sent a run of request ids. */
export interface IdSequence {
  /** False once an id has come twice, since any number of clients may be sending that id. */
  isCounted: boolean;
}

/** One 2025 client, such as one window of an editor. The same object for all its requests. */
export interface ClientSession {
  readonly principal: Principal;
  readonly hasEnded: boolean;
  /** Whether it has a stream open or a request running. */
  readonly inUse: boolean;
  /** Takes a notification that belongs to no call. */
  notify(method: string, params: Json<JsonObject>): void;
}

/** The client behind one request: who it is, what it supports, and how to notify or question it. */
export interface Caller {
  readonly principal: Principal;
  readonly via: Via;
  readonly era: Era;
  /** For traces: the JSON text of an MCP request's id, and the version that its header names. */
  readonly requestId?: string | undefined;
  readonly protocolVersion?: string | undefined;
  /** Absent where each request stands alone. */
  readonly session?: ClientSession | undefined;
  /** Without a session: the same only for requests whose ids one client counted. Absent if its ids are not numbers. */
  readonly sequence?: IdSequence | undefined;
  readonly capabilities: Json<JsonObject>;
  /** The least severe log level that the client asked for, if it asked. */
  readonly logLevel: LogLevel | undefined;
  readonly cancellation: Cancellation;
  /** Whether the client has disconnected without cancelling, and so will never get the reply. */
  readonly gone?: boolean | undefined;
  /** Takes progress and log notifications. It replaces any progress token with its client's own. */
  notify(method: string, params: Json<JsonObject>): void;
  /** Puts a server's question (elicitation, sampling or roots) to the client. */
  ask(method: string, params: Json<JsonObject>, withdrawn: Cancellation): Promise<Reply>;
}

/** A client that subscribes to a resource: as much of a `Caller` as is needed to choose its connection. */
export type ResourceSubscriber = Pick<Caller, "principal" | "era" | "session"> &
  Partial<Pick<Caller, "capabilities">> & {
    /** The params of a sessionless client's request, whose `clientInfo` leads to the connection that its calls use. */
    readonly params?: Json<JsonObject>;
  };
