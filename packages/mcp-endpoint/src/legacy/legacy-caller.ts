import type { Cancellation, Principal } from "@postern/core";
import type { Caller, Json, JsonObject, LogLevel, Reply } from "@postern/mcp-wire";
import type { ResponseWriter } from "../http/response-writer.js";
import { notificationFor } from "../methods.js";
import type { Session } from "./session.js";

/** The `Caller` for one request of a 2025 client. */
export class LegacyCaller implements Caller {
  readonly via = "mcp";
  readonly era = "legacy";
  readonly principal: Principal;
  readonly capabilities: Json<JsonObject>;
  readonly logLevel: LogLevel | undefined;
  readonly cancellation: Cancellation;
  requestId: string | undefined;
  protocolVersion: string | undefined;
  readonly #session: Session;
  readonly #params: Json<JsonObject>;
  readonly #writer: ResponseWriter;

  constructor(session: Session, params: Json<JsonObject>, cancellation: Cancellation, writer: ResponseWriter) {
    this.principal = session.principal;
    this.capabilities = session.capabilities;
    this.logLevel = session.logLevel;
    this.cancellation = cancellation;
    this.#session = session;
    this.#params = params;
    this.#writer = writer;
  }

  /** A stateless endpoint's sessions have no id, and last for one request. */
  get session(): Session | undefined {
    return this.#session.id === "" ? undefined : this.#session;
  }

  get gone(): boolean {
    return this.#writer.gone;
  }

  notify(method: string, params: Json<JsonObject>): void {
    const progressToken = this.#params.get("_meta")?.get("progressToken");
    const message = notificationFor(method, params, progressToken, this.#session.logLevel ?? "debug");
    if (message) this.#writer.notify(message);
  }

  ask(method: string, params: Json<JsonObject>, withdrawn: Cancellation): Promise<Reply> {
    return this.#session.ask(method, params, this.#writer, withdrawn);
  }
}
