import type { Cookie, CookieJar } from "tough-cookie";

/** What RFC 6265 asks a client to keep for one domain. */
const MAX_COOKIES = 50;
const MAX_COOKIE_LENGTH = 4096;

/** The cookies that one server has set on one connection. */
export class Cookies {
  /** Set while the library loads. A request must wait for it, or it would go without its cookies. */
  loading: Promise<void> | undefined;
  #jar: CookieJar | undefined;
  /** By the order in which they were last set. */
  readonly #kept = new Map<string, Cookie>();

  constructor() {
    this.loading = import("tough-cookie").then(({ CookieJar }) => {
      // The jar serves one origin, so no cookie can reach another site, whatever its Domain.
      this.#jar = new CookieJar(undefined, { rejectPublicSuffixes: false });
      this.loading = undefined;
    });
  }

  /** Takes the Set-Cookie headers of a response from `url`. */
  take(lines: string | string[], url: string): void {
    const jar = this.#jar;
    if (!jar) return void this.loading?.then(() => this.take(lines, url));
    for (const line of [lines].flat()) {
      const cookie = line.length <= MAX_COOKIE_LENGTH && jar.setCookieSync(line, url, { ignoreError: true });
      if (!cookie) continue;
      const id = `${cookie.domain};${cookie.path};${cookie.key}`;
      this.#kept.delete(id);
      this.#kept.set(id, cookie);
    }
    for (const [id, { domain, path, key }] of this.#kept) {
      if (this.#kept.size <= MAX_COOKIES) break;
      this.#kept.delete(id);
      void jar.store.removeCookie(domain, path, key);
    }
  }

  /** A request's headers with the cookies for `url` added. A cookie that the operator configured is never replaced. */
  addTo(headers: Record<string, string>, url: string): Record<string, string> {
    const header = Object.keys(headers).find((name) => name.toLowerCase() === "cookie") ?? "cookie";
    const configured = headers[header]?.match(/[^;\s][^;]*/g) ?? [];
    const names = configured.map((pair) => pair.split("=")[0]?.trim());
    const added = this.#jar?.getCookiesSync(url).filter(({ key }) => !names.includes(key)) ?? [];
    if (added.length === 0) return headers;
    return { ...headers, [header]: [...configured, ...added.map((cookie) => cookie.cookieString())].join("; ") };
  }
}
