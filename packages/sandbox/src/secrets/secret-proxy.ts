import { once } from "node:events";
import { isIP, type Socket } from "node:net";
import { checkServerIdentity, connect as connectTls, TLSSocket } from "node:tls";
import { messageOf } from "@postern/core";
import type { LaunchSpec } from "@postern/mcp-manager/launchers";
import type { AllowedConnection, Interception } from "../network/interception.js";
import { aliasesOf, CertificateAuthority } from "./certificate-authority.js";
import { HttpRelay } from "./http-relay.js";
import { ProcessSecrets, type SecretProviders } from "./process-secrets.js";
import { sniff } from "./sniff.js";
import { splice } from "./splice.js";
import { Trust, type VerifyingContexts } from "./trust.js";

/** One connection of a process to a provider's host. */
interface Opened {
  connection: AllowedConnection;
  secrets: ProcessSecrets;
  trust: Trust;
}

const UNTRUSTED =
  "The process gave up a TLS handshake with Postern. It must trust the roots in $SSL_CERT_FILE for its secrets to be sent";

/** An error closes a socket, and whoever uses the socket acts on that. */
const quiet = <Kind extends Socket>(socket: Kind): Kind => socket.on("error", () => {});

/** Ends the TLS of processes' connections to their providers' hosts, so that real secrets can be put into requests. */
export class SecretProxy {
  readonly #providers: SecretProviders;
  readonly #authority = new CertificateAuthority();
  readonly #contexts: VerifyingContexts = new Map();

  constructor(providers: SecretProviders) {
    this.#providers = providers;
  }

  /** Throws if one of the process's providers is missing or unfit. */
  intercept(spec: LaunchSpec, addFile: (name: string, text: string) => string): Interception {
    const secrets = new ProcessSecrets(spec, this.#providers);
    const trust = new Trust(spec);
    return {
      env: { ...trust.variablesWith(this.#authority.certificate, addFile), ...secrets.placeholders },
      takeOver: (socket, connection) => {
        if (secrets.at(connection).length === 0) return false;
        this.#serve(socket, { connection, secrets, trust }).catch(() => socket.destroy());
        return true;
      },
    };
  }

  async #serve(socket: Socket, opened: Opened): Promise<void> {
    const { connection, secrets } = opened;
    let connect = async (): Promise<Socket> => quiet(await connection.connect());
    let client = socket;
    let server = await connect();
    let protocol = await sniff(client, server);
    if (protocol === "tls") {
      const connectPlain = connect;
      connect = async () => this.#verified(await connectPlain(), opened);
      const plain = server;
      const abandon = (): void => void plain.destroy();
      socket.once("close", abandon);
      // The real host is verified first, so that a process never sees a handshake succeed that would have failed.
      server = await this.#verified(plain, opened).finally(() => socket.off("close", abandon));
      const secureContext = this.#authority.contextFor(connection.host);
      client = quiet(new TLSSocket(socket, { isServer: true, secureContext, ALPNProtocols: ["http/1.1", "http/1.0"] }));
      let isTrusted = false;
      client.once("secure", () => (isTrusted = true));
      client.once("close", () => isTrusted || secrets.note(connection, UNTRUSTED));
      protocol = await sniff(client, server);
    }
    if (protocol !== "http") return splice(client, server);

    let unused: Socket | undefined = server;
    client.once("close", () => unused?.destroy());
    const next = async (): Promise<Socket> => {
      const first = unused;
      unused = undefined;
      return first?.readable && first.writable ? first : connect();
    };
    new HttpRelay({ client, destination: connection, secrets, connect: next }).start();
  }

  async #verified(socket: Socket, { connection, secrets, trust }: Opened): Promise<Socket> {
    const { host } = connection;
    const secure = connectTls({
      socket,
      host,
      ...(!isIP(host) && { servername: host }),
      secureContext: trust.contextIn(this.#contexts),
      // Stated, so that NODE_TLS_REJECT_UNAUTHORIZED can't turn it off.
      rejectUnauthorized: true,
      checkServerIdentity(_, certificate) {
        const faults = aliasesOf(host).map((name) => checkServerIdentity(name, certificate));
        return faults.every(Boolean) ? faults[0] : undefined;
      },
    });
    try {
      await once(quiet(secure), "secureConnect");
      return secure;
    } catch (error) {
      socket.destroy();
      secrets.note(connection, `Nothing was sent, since TLS with the real host failed: ${messageOf(error)}`);
      throw error;
    }
  }
}
