import { type Peers, PosternError } from "@postern/core";
import { Tickets } from "@postern/store";
import type { Context } from "hono";
import { getCookie, setCookie } from "hono/cookie";

export const CALLBACK_PATH = "/api/v1/oauth/callback";
export const CONNECT_PATH = "/api/v1/connect";

interface Trip {
  url: string;
  /** Gives the response for the browser, or nothing for a page that says it is done. */
  finish(query: URLSearchParams, context: Context): Promise<unknown>;
}

const BROWSER_COOKIE = "postern_browser";

/** Browsers that have been sent to an issuer, and will come back to the callback. */
export class Redirects {
  readonly #away: Tickets<Trip & { browser: string | undefined }>;
  readonly #peers: Peers | undefined;
  readonly #isSecure: () => boolean;

  constructor(limits: ConstructorParameters<typeof Tickets>[0], peers: Peers | undefined, publicUrl: () => string) {
    this.#away = new Tickets(limits, peers);
    this.#peers = peers;
    this.#isSecure = () => publicUrl().startsWith("https:");
  }

  /** Given a `context`, only that browser can finish the trip: its address is then of no use to anyone it is passed to. */
  async begin(start: (state: string) => Promise<Trip>, context?: Context): Promise<string> {
    const state = Tickets.newId(this.#peers);
    const trip = await start(state);
    const browser = context && (getCookie(context, BROWSER_COOKIE, this.#prefix()) || Tickets.newId());
    if (context && browser)
      setCookie(context, BROWSER_COOKIE, browser, { httpOnly: true, sameSite: "Lax", prefix: this.#prefix() });
    this.#away.issue({ ...trip, browser }, state);
    return trip.url;
  }

  finish(context: Context): Promise<unknown> {
    const query = new URL(context.req.url).searchParams;
    const trip = this.#away.take(query.get("state") ?? "");
    if (!trip) throw new PosternError("not_found", "This login has expired, or has been used. Begin again.");
    if (trip.browser && trip.browser !== getCookie(context, BROWSER_COOKIE, this.#prefix()))
      throw new PosternError("forbidden", "This login was begun in another browser, so nothing was connected.");
    return trip.finish(query, context);
  }

  /** Over HTTPS no other host, not even a sibling, can plant a cookie of this name. */
  #prefix(): "host" | undefined {
    return this.#isSecure() ? "host" : undefined;
  }
}
