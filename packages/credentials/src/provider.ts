import { readFileSync } from "node:fs";
import { messageOf, PosternError } from "@postern/core";
import { ClientCredentials } from "./client-credentials.js";
import { allowsHost, type ProviderSettings, type ProviderType } from "./provider-settings.js";
import { Scrubber } from "./scrubber.js";

/** A request about to be sent. Header names are in lower case. */
export interface Signable {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body?: string | Buffer | undefined;
}

/** A credential as a function gets it: the secret, and what to add to a request in order to send it. */
export interface Credentials {
  type: ProviderType;
  /** The token, key or password. */
  value: string;
  headers: Record<string, string>;
  query: Record<string, string>;
  username?: string | undefined;
  access_key_id?: string | undefined;
  session_token?: string | undefined;
  region?: string | undefined;
  service?: string | undefined;
}

const REREAD_FILE_MS = 1000;
/** A reply may echo a token that has since been replaced, so a few old ones are still scrubbed. */
const MOST_REMEMBERED = 16;

async function signed(unsigned: Signable, credentials: Credentials): Promise<Signable> {
  const { type, value, headers, query, access_key_id, session_token, region, service } = credentials;
  const request = {
    ...unsigned,
    url: type === "query" ? new URL(unsigned.url) : unsigned.url,
    headers: { ...unsigned.headers, ...headers },
  };
  for (const [name, secret] of Object.entries(query)) {
    const others = request.url.search
      .slice(1)
      .split("&")
      .filter((pair) => pair && !new URLSearchParams(pair).has(name));
    request.url.search = [...others, new URLSearchParams({ [name]: secret })].join("&");
  }
  if (type === "aws_sigv4") {
    const { method, url, body } = request;
    const { sign } = (await import("aws4")).default;
    const keys = { accessKeyId: access_key_id, secretAccessKey: value, sessionToken: session_token };
    const signature = sign(
      {
        method,
        host: url.host,
        path: url.pathname + url.search,
        headers: { ...request.headers },
        body,
        region,
        service,
      },
      keys,
    );
    for (const [name, header] of Object.entries(signature.headers ?? {}))
      request.headers[name.toLowerCase()] = String(header);
  }
  return request;
}

/** One stored credential, and how it is sent. */
export class Provider {
  readonly name: string;
  readonly settings: ProviderSettings;
  /** Knows every form in which the secret has been handed out. */
  scrubber: Scrubber;
  readonly #oauth: ClientCredentials | undefined;
  readonly #onNewSecret: () => void;
  #file: { text: string; readAt: number } | undefined;
  #last: Credentials | undefined;
  #tokens: string[];

  /** Calls made with the provider that this `replaces` may still be in flight, so its secrets are scrubbed too. */
  constructor(name: string, settings: ProviderSettings, onNewSecret: () => void, replaces?: Provider) {
    this.name = name;
    this.settings = settings;
    this.#oauth = settings.type === "oauth_client_credentials" ? new ClientCredentials(settings) : undefined;
    this.#onNewSecret = onNewSecret;
    this.#tokens = [...(replaces?.scrubber.secrets ?? [])];
    this.scrubber = new Scrubber(this.#tokens);
    try {
      this.#remember(this.#secret(), []);
    } catch {
      // Whoever first uses it is told why.
    }
  }

  /** Throws unless the secret may go to this URL's host. */
  checkHost(url: URL): void {
    if (allowsHost(this.settings, url)) return;
    throw new PosternError(
      "invalid_input",
      `The credential "${this.name}" may not be sent to ${url.host}. Add that to its hosts.`,
    );
  }

  async credentials(): Promise<Credentials> {
    try {
      const secret = this.#secret();
      const value = this.#oauth ? await this.#oauth.token(secret) : secret;
      if (this.#last?.value !== value) {
        this.#last = this.#describe(value);
        this.#remember(secret, [
          value,
          ...Object.values(this.#last.headers).map((header) => header.replace(/^(?:Bearer|Basic) /, "")),
        ]);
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
  async send<Response extends { status: number }>(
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

  #describe(value: string): Credentials {
    const {
      type,
      header = "",
      prefix = "",
      parameter,
      username,
      access_key_id,
      session_token,
      region,
      service,
    } = this.settings;
    const headers: Record<string, string> = {};
    if (type === "bearer" || this.#oauth) headers.authorization = `Bearer ${value}`;
    if (type === "basic") headers.authorization = `Basic ${Buffer.from(`${username}:${value}`).toString("base64")}`;
    if (type === "header") headers[header.toLowerCase()] = prefix + value;
    if (Object.values(headers).some((text) => /[^\t -~]/.test(text)))
      throw new Error("a header must be one line of ASCII text");
    return {
      type,
      value,
      headers,
      query: parameter ? { [parameter]: value } : {},
      username,
      access_key_id,
      session_token,
      region,
      service,
    };
  }

  #remember(secret: string, handedOut: string[]): void {
    const { client_id, session_token = "" } = this.settings;
    const clientAuth = client_id ? Buffer.from(`${client_id}:${secret}`).toString("base64") : "";
    this.#tokens = [...this.#tokens, ...handedOut].slice(-MOST_REMEMBERED);
    this.scrubber = new Scrubber([...this.#tokens, secret, clientAuth, session_token]);
    this.#onNewSecret();
  }
}
