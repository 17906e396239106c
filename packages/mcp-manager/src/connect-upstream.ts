import type {
  CallToolResult,
  GetPromptResult,
  Prompt,
  ReadResourceResult,
  Resource,
  ResourceTemplateType,
  Tool,
} from "@modelcontextprotocol/server";
import {
  Cancellation,
  completeLimits,
  messageOf,
  OPERATOR,
  PosternError,
  parseInput,
  withTimeout,
} from "@postern/core";
import {
  type Caller,
  EMPTY_OBJECT,
  errorReply,
  Json,
  type JsonObject,
  type ListKind,
  mirroredParams,
  type Relayed,
  RpcCode,
  secretsOf,
  toolForEra,
} from "@postern/mcp-wire";
import type { Connection, ConnectionHooks } from "./client/connection.js";
import { Connector } from "./client/connector.js";
import { forward } from "./client/forward.js";
import { ServerLog } from "./client/server-log.js";
import { programOf } from "./launchers/program-name.js";
import type { Launcher } from "./launchers.js";
import { type Limits, upstreamLimits } from "./limits.js";
import { fetchList } from "./listing/fetch-list.js";
import { type ServerSettings, serverSettings } from "./settings/server-settings.js";
import { deliver, deliveryFailure } from "./supervision/delivery.js";
import { ReconnectingConnection } from "./supervision/reconnecting-connection.js";

/** A command to run, or a URL. */
export type UpstreamAddress =
  | ({ command: string } & Pick<ServerSettings, "args" | "env" | "cwd">)
  | ({ url: string } & Pick<ServerSettings, "headers" | "transport">);

export interface ConnectOptions {
  /** Starts the command. By default `plainLauncher`. */
  launcher?: Launcher;
  /** In milliseconds and bytes. */
  limits?: Partial<Limits>;
}

export interface CallOptions {
  /** Cancels the request, at the server too. Without one, a request waits for as long as the server is alive. */
  signal?: AbortSignal;
}

/** This client declares no capabilities with its calls, so the server's questions are refused before they get here. */
const cannotAnswer = async () => errorReply(RpcCode.MethodNotFound, "This client takes no questions.");

/** A client of one MCP server, in plain values. It reconnects on the next request after the server has been lost. */
export class UpstreamClient {
  readonly #id: string;
  readonly #limits: Limits;
  readonly #log: ServerLog;
  readonly #connection: ReconnectingConnection;
  /** The tools as last listed. A definition says whether to run as a task, and which arguments go in headers. */
  #tools: ReadonlyMap<string, Json<JsonObject>> | undefined;

  static async connect(address: UpstreamAddress, options: ConnectOptions = {}): Promise<UpstreamClient> {
    const client = new UpstreamClient(parseInput(serverSettings, address, "Invalid server address"), options);
    try {
      await client.#connection.connect();
      return client;
    } catch (error) {
      await client.close();
      const printed = client.#log.last(10, "stderr").map(({ text }) => `\n  ${text}`);
      const message = `The server "${client.#id}" can't be reached: ${messageOf(error)}${printed.join("")}`;
      throw new PosternError("unavailable", message);
    }
  }

  private constructor(given: ServerSettings, { launcher, limits: someLimits }: ConnectOptions) {
    // With one caller there is nobody to isolate it from.
    const settings: ServerSettings = { ...given, isolation: "shared" };
    const id = settings.url ? new URL(settings.url).origin : programOf(String(settings.command));
    const limits = completeLimits(upstreamLimits, { ...someLimits });
    const secrets = secretsOf(settings);
    const log = new ServerLog(() => secrets.all);
    const connector = new Connector({ id, settings, limits, log, launchers: launcher && { standard: launcher } });
    const forgetTools = (): void => {
      this.#tools = undefined;
    };
    const hooks: ConnectionHooks = {
      ask: cannotAnswer,
      onListChanged: forgetTools,
      onNotificationsMissed: forgetTools,
      onSessionNotification() {},
    };
    this.#id = id;
    this.#limits = limits;
    this.#log = log;
    this.#connection = new ReconnectingConnection({
      limits,
      async open(cancellation) {
        const connection = await connector.connect({ cancellation, hooks });
        connection.health.start();
        forgetTools();
        return connection;
      },
    });
  }

  listTools(): Promise<Tool[]> {
    return this.#list("tools");
  }

  listPrompts(): Promise<Prompt[]> {
    return this.#list("prompts");
  }

  listResources(): Promise<Resource[]> {
    return this.#list("resources");
  }

  listResourceTemplates(): Promise<ResourceTemplateType[]> {
    return this.#list("resourceTemplates");
  }

  /** A tool's own failure is a result with `isError`. A protocol error rejects, with that error as its `data`. */
  async callTool(name: string, args: Record<string, unknown> = {}, options?: CallOptions): Promise<CallToolResult> {
    if (!this.#tools?.has(name)) await this.listTools();
    const tool = this.#tools?.get(name);
    const mirrored = mirroredParams(tool?.get<JsonObject>("inputSchema")?.value ?? {});
    const params = Json.of<JsonObject>({ name, arguments: args });
    return this.#request(
      { method: "tools/call", params, tool, mirrored: typeof mirrored === "string" ? [] : mirrored },
      options,
    );
  }

  getPrompt(name: string, args: Record<string, string> = {}, options?: CallOptions): Promise<GetPromptResult> {
    return this.#request({ method: "prompts/get", params: Json.of({ name, arguments: args }) }, options);
  }

  readResource(uri: string, options?: CallOptions): Promise<ReadResourceResult> {
    return this.#request({ method: "resources/read", params: Json.of({ uri }) }, options);
  }

  /** Ends the server's process or its session. Requests in flight reject. */
  close(): Promise<void> {
    return this.#connection.close("it was closed");
  }

  /** Reads every page of a list. */
  async #list<Item>(kind: ListKind): Promise<Item[]> {
    const { items } = await this.#deliver(new Cancellation(), (connection) =>
      withTimeout(this.#limits, "connect_timeout", (deadline) => fetchList(connection, kind, deadline)),
    );
    if (kind === "tools") this.#tools = items;
    return [...items.values()].map((item) => (kind === "tools" ? toolForEra(item, "legacy") : item).value as Item);
  }

  async #request<Result>(request: Relayed, { signal }: CallOptions = {}): Promise<Result> {
    signal?.throwIfAborted();
    const cancellation = new Cancellation();
    const cancel = (): void => cancellation.cancel(new PosternError("cancelled", "The request was cancelled."));
    // As a 2025 caller it gets one final result from a server of either era.
    const caller: Caller = {
      principal: OPERATOR,
      via: "library",
      era: "legacy",
      capabilities: EMPTY_OBJECT,
      logLevel: undefined,
      cancellation,
      notify() {},
      ask: cannotAnswer,
    };
    signal?.addEventListener("abort", cancel);
    const { result, error } = await this.#deliver(cancellation, (connection) =>
      forward(connection, request, caller, cannotAnswer),
    ).finally(() => signal?.removeEventListener("abort", cancel));
    if (result) return result.value as Result;
    const message = `The server "${this.#id}" refused ${request.method}: ${error.value.message}`;
    throw new PosternError("upstream_failed", message, { data: error.value });
  }

  #deliver<Result>(cancellation: Cancellation, send: (connection: Connection) => Promise<Result>): Promise<Result> {
    return deliver(() => this.#connection, cancellation, send).catch((thrown: unknown) =>
      Promise.reject(deliveryFailure(this.#id, thrown)),
    );
  }
}

/** Connects to an MCP server of either era, over stdio, Streamable HTTP or HTTP+SSE. Rejects with the cause. */
export function connectUpstream(address: UpstreamAddress, options?: ConnectOptions): Promise<UpstreamClient> {
  return UpstreamClient.connect(address, options);
}
