import { type Peers, PosternError } from "@postern/core";
import { Tickets } from "@postern/store";
import type { Context } from "hono";
import { getCookie, setCookie } from "hono/cookie";

export const CALLBACK_PATH = "/api/v1/oauth/callback";
export const CONNECT_PATH = "/api/v1/connect";

interface PendingAuthorization {
  url: string;
  /** Returns the response for the browser, or nothing to show the default "Connected" page. */
  finish(query: URLSearchParams, context: Context): Promise<unknown>;
}

const BROWSER_COOKIE = "postern_browser";

/** OAuth authorizations in progress: the browser has been sent to an issuer, and will return to the callback. */
export class Redirects {
  readonly #pending: Tickets<PendingAuthorization & { browser: string | undefined }>;
  readonly #peers: Peers | undefined;
  readonly #isSecure: () => boolean;

  constructor(limits: ConstructorParameters<typeof Tickets>[0], peers: Peers | undefined, publicUrl: () => string) {
    this.#pending = new Tickets(limits, peers);
    this.#peers = peers;
    this.#isSecure = () => publicUrl().startsWith("https:");
  }

  /** Gives the issuer's URL. With a `context`, a cookie binds the login to that browser, so a forwarded URL is useless. */
  async begin(start: (state: string) => Promise<PendingAuthorization>, context?: Context): Promise<string> {
    const state = Tickets.newId(this.#peers);
    const authorization = await start(state);
    const browser = context && (getCookie(context, BROWSER_COOKIE, this.#prefix()) || Tickets.newId());
    if (context && browser)
      setCookie(context, BROWSER_COOKIE, browser, { httpOnly: true, sameSite: "Lax", prefix: this.#prefix() });
    this.#pending.issue({ ...authorization, browser }, state);
    return authorization.url;
  }

  finish(context: Context): Promise<unknown> {
    const query = new URL(context.req.url).searchParams;
    const authorization = this.#pending.take(query.get("state") ?? "");
    if (!authorization) throw new PosternError("not_found", "This login has expired, or has been used. Begin again.");
    if (authorization.browser && authorization.browser !== getCookie(context, BROWSER_COOKIE, this.#prefix()))
      throw new PosternError("forbidden", "This login was begun in another browser, so nothing was connected.");
    return authorization.finish(query, context);
  }

  /** The `__Host-` prefix stops other hosts, sibling subdomains included, from setting the cookie. */
  #prefix(): "host" | undefined {
    return this.#isSecure() ? "host" : undefined;
  }
}
