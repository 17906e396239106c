import { clientAuthorization, messageOf, PosternError, timeoutSignal } from "@postern/core";
import { outboundFetch } from "@postern/core/network";
import type { ProviderSettings } from "./provider-settings.js";

const REQUEST_TIMEOUT_MS = 20_000;
/** For a token that does not say how long it lasts. */
const ASSUMED_LIFETIME_S = 300;

/** An access token from OAuth's client credentials grant: cached, and fetched once however many are waiting. */
export class ClientCredentials {
  readonly #settings: ProviderSettings;
  #token: { value: string; renewAt: number } | undefined;
  #fetching: Promise<string> | undefined;

  constructor(settings: ProviderSettings) {
    this.#settings = settings;
  }

  get isFresh(): boolean {
    return performance.now() < (this.#token?.renewAt ?? 0);
  }

  token(clientSecret: string): string | Promise<string> {
    if (this.#token && this.isFresh) return this.#token.value;
    this.#fetching ??= this.#fetch(clientSecret).finally(() => {
      this.#fetching = undefined;
    });
    return this.#fetching;
  }

  /** Drops the cached token if it is still the one that was refused. */
  forget(refused: string): void {
    if (this.#token?.value === refused) this.#token = undefined;
  }

  async #fetch(clientSecret: string): Promise<string> {
    const { token_url = "", client_id = "", scopes = [], audience, client_auth } = this.#settings;
    const form = new URLSearchParams({ grant_type: "client_credentials" });
    const headers = new Headers({ accept: "application/json" });
    if (scopes.length > 0) form.set("scope", scopes.join(" "));
    if (audience) form.set("audience", audience);
    if (client_auth === "post") {
      form.set("client_id", client_id);
      form.set("client_secret", clientSecret);
    } else headers.set("authorization", clientAuthorization(client_id, clientSecret));

    const askedAt = performance.now();
    const signal = timeoutSignal(REQUEST_TIMEOUT_MS);
    const response = await outboundFetch(token_url, { method: "POST", headers, body: form, signal }).catch(
      (error: Error) => {
        throw new PosternError(
          "unavailable",
          `its token endpoint can't be reached: ${messageOf(error.cause ?? error)}`,
        );
      },
    );
    const { access_token, expires_in, error } = Object(await response.json().catch(() => ({})));
    if (!response.ok || typeof access_token !== "string") {
      // Only the error's code is passed on: its description may quote what was sent.
      const code = /^[a-z_]{1,40}$/.test(error ?? "") ? ` (${error})` : "";
      throw new PosternError(
        "unavailable",
        `its token endpoint answered HTTP ${response.status}${code}, with no token`,
      );
    }
    const lifetimeMs = 1000 * (Number(expires_in) > 0 ? Number(expires_in) : ASSUMED_LIFETIME_S);
    this.#token = { value: access_token, renewAt: askedAt + lifetimeMs - Math.min(60_000, lifetimeMs / 10) };
    return access_token;
  }
}
