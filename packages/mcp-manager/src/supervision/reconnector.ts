import type { Era } from "@postern/mcp-wire";
import type { Connection } from "../client/connection.js";
import { type ConnectAttempt, Connector, type ConnectorOptions } from "../client/connector.js";
import type { Negotiated } from "../client/negotiated.js";
import type { Definitions } from "../listing/definitions.js";

/** A `Connector` that can begin from a stored handshake, which spares a 2025 server the probe for its era. */
export class Reconnector {
  /** From the last handshake in the server's newest era. */
  negotiated: Negotiated | undefined;
  readonly #options: ConnectorOptions;
  #connector: Connector;
  #assumesLegacy = false;

  constructor(options: ConnectorOptions) {
    this.#options = options;
    this.#connector = new Connector(options);
  }

  get transport(): Connector["transport"] {
    return this.#connector.transport;
  }

  restore({ negotiated, transport }: Definitions): void {
    this.negotiated = negotiated;
    this.#connector.transport = transport;
    this.#assumesLegacy = negotiated.era === "legacy";
  }

  async connect(attempt: ConnectAttempt, era?: Era): Promise<Connection> {
    if (era || !this.#assumesLegacy) return this.#connector.connect(attempt, era);
    try {
      return await this.#connector.connect(attempt, "legacy");
    } catch (error) {
      this.#assumesLegacy = false;
      this.#connector = new Connector(this.#options);
      // A server that answers with a refusal may have been upgraded to another era or transport.
      if ((error as { code?: string }).code !== "upstream_failed") throw error;
      return this.#connector.connect(attempt);
    }
  }
}
