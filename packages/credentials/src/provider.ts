import { readFileSync } from "node:fs";
import { messageOf, PosternError, type Source } from "@postern/core";
import type { HostPattern } from "@postern/core/network";
import { looksRandom, Scrubber, SettingsReader } from "@postern/mcp-wire";
import { ClientCredentials } from "./client-credentials.js";
import { checkProcessUse, hostPatternsOf } from "./process-use.js";
import { checkProviderHost, type ProviderSettings } from "./provider-settings.js";
import {
  type Authorizer,
  type Credentials,
  credentialsOf,
  formsOf,
  type ResponseHead,
  type Signable,
  signed,
} from "./signing.js";

const REREAD_FILE_MS = 1000;
/** A reply may echo a token that has since been replaced, so a few old ones are still scrubbed. */
const MAX_REMEMBERED = 16;

/** One credential, and how it is sent. */
export class Provider implements Authorizer {
  readonly name: string;
  readonly settings: ProviderSettings;
  readonly source: Source;
  readonly hosts: readonly HostPattern[];
  /** Scrubs the secret in every form in which it has been sent. */
  scrubber: Scrubber;
  readonly #oauth: ClientCredentials | undefined;
  readonly #onNewSecret: () => void;
  #file: { text: string; readAt: number } | undefined;
  #last: Credentials | undefined;
  #tokens: string[];

  /** `replaces` is the previous version. Its calls may still be in flight, so its secrets are scrubbed too. */
  constructor(
    { name, settings, source }: Pick<Provider, "name" | "settings" | "source">,
    onNewSecret: () => void,
    replaces?: Provider,
  ) {
    this.name = name;
    this.source = source;
    this.settings = settings;
    this.hosts = hostPatternsOf(settings);
    this.#oauth = settings.type === "oauth_client_credentials" ? new ClientCredentials(settings) : undefined;
    this.#onNewSecret = onNewSecret;
    this.#tokens = [...(replaces?.scrubber.secrets ?? [])];
    this.scrubber = new Scrubber(this.#tokens);
    try {
      this.#remember(this.#secret(), []);
    } catch {
      // The secret is missing for now. `credentials()` reports that to the first call that needs it.
    }
  }

  /** Throws unless the secret may go to this URL's host. */
  checkHost(url: URL): void {
    checkProviderHost(this.name, this.settings, url);
  }

  /** Throws unless it can serve the `secrets` of a sandboxed process that may connect to these hosts. */
  checkForProcess(hosts: readonly HostPattern[]): void {
    checkProcessUse(this.name, this.settings, hosts);
  }

  /** For a request that did not go through `send`: drops a cached token that was refused. */
  async noteResponse(value: string, status: number): Promise<void> {
    if (status === 401) this.#oauth?.forget(value);
  }

  async credentials(): Promise<Credentials> {
    try {
      const secret = this.#secret();
      const value = this.#oauth ? await this.#oauth.token(secret) : secret;
      if (this.#last?.value !== value) {
        this.#last = credentialsOf(this.settings, value);
        this.#remember(secret, formsOf(this.#last));
      }
      return this.#last;
    } catch (error) {
      throw new PosternError("unavailable", `The credential "${this.name}" can't be used: ${messageOf(error)}.`);
    }
  }

  /**
   * Sends a request with the credential added. If a cached token is refused, the request was not carried out, and
   * goes once more with a new one.
   */
  async send<Response extends ResponseHead>(
    request: Signable,
    send: (signed: Signable) => Promise<Response>,
  ): Promise<Response> {
    this.checkHost(request.url);
    const cached = this.#oauth?.isFresh;
    const credentials = await this.credentials();
    const response = await send(await signed(request, credentials));
    if (response.status !== 401 || !this.#oauth) return response;
    this.#oauth.forget(credentials.value);
    return cached ? send(await signed(request, await this.credentials())) : response;
  }

  #secret(): string {
    const { value, value_env, value_file } = this.settings;
    if (value_file && !(this.#file && performance.now() - this.#file.readAt < REREAD_FILE_MS)) {
      this.#file = { text: readFileSync(value_file, "utf8"), readAt: performance.now() };
    }
    const secret = value ?? (value_env ? process.env[value_env] : this.#file?.text)?.trim();
    if (secret) return secret;
    throw new Error(value_env ? `the environment variable ${value_env} is not set` : `${value_file} is empty`);
  }

  #remember(secret: string, handedOut: string[]): void {
    const { client_id, session_token = "", username = "" } = this.settings;
    const clientAuth = client_id ? Buffer.from(`${client_id}:${secret}`).toString("base64") : "";
    this.#tokens = [...this.#tokens, ...handedOut].slice(-MAX_REMEMBERED);
    // The secret may be a JSON document, a connection string or a private key, whose parts can be echoed alone.
    const parts = new SettingsReader();
    parts.read("secret", secret);
    // A server may trim white space that was pasted with the secret, and echo the rest.
    const forms = [...parts.credentials, ...this.#tokens, secret, clientAuth, session_token].map((form) => form.trim());
    this.scrubber = new Scrubber(forms, undefined, looksRandom(username) ? [] : [username]);
    this.#onNewSecret();
  }
}
