import type { Cancellation, Principal } from "@postern/core";
import type { Caller, Json, JsonObject, LogLevel, Reply } from "@postern/mcp-wire";
import { notificationFor } from "./methods.js";
import type { Outlet } from "./outlet.js";
import type { Session } from "./session.js";

/** A 2025 client, for the length of one request. */
export class LegacyCaller implements Caller {
  readonly via = "mcp";
  readonly era = "legacy";
  readonly principal: Principal;
  readonly capabilities: Json<JsonObject>;
  readonly logLevel: LogLevel | undefined;
  readonly cancellation: Cancellation;
  readonly #session: Session;
  readonly #params: Json<JsonObject>;
  readonly #outlet: Outlet;

  constructor(session: Session, params: Json<JsonObject>, cancellation: Cancellation, outlet: Outlet) {
    this.principal = session.principal;
    this.capabilities = session.capabilities;
    this.logLevel = session.logLevel;
    this.cancellation = cancellation;
    this.#session = session;
    this.#params = params;
    this.#outlet = outlet;
  }

  /** A stateless endpoint's sessions have no id, and last for one request. */
  get session(): Session | undefined {
    return this.#session.id === "" ? undefined : this.#session;
  }

  get gone(): boolean {
    return this.#outlet.gone;
  }

  notify(method: string, params: Json<JsonObject>): void {
    const progressToken = this.#params.get("_meta")?.get("progressToken");
    const message = notificationFor(method, params, progressToken, this.#session.logLevel ?? "debug");
    if (message) this.#outlet.notify(message);
  }

  ask(method: string, params: Json<JsonObject>, withdrawn: Cancellation): Promise<Reply> {
    return this.#session.ask(method, params, this.#outlet, withdrawn);
  }
}
