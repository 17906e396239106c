const MAX_HOPS = 20;

interface Page {
  url: string;
  status: number;
  headers: Headers;
  text: string;
}

interface Visit {
  form?: Record<string, string>;
  headers?: Record<string, string>;
  stopAt?: RegExp;
  onPage?(page: Page): void;
}

/** As much of a browser as a login needs. It keeps cookies, follows redirects, and tells an issuer that it is `person`. */
export function browserOf(person: string) {
  const jars = new Map<string, Map<string, string>>();

  async function request(url: URL, { form, headers }: Visit): Promise<Page> {
    const jar = jars.get(url.origin) ?? new Map<string, string>();
    jars.set(url.origin, jar);
    const response = await fetch(url, {
      redirect: "manual",
      headers: { cookie: [...jar.values()].join("; "), ...(form && { origin: url.origin }), ...headers },
      ...(form && { method: "POST", body: new URLSearchParams(form) }),
    });
    for (const cookie of response.headers.getSetCookie()) jar.set(cookie.replace(/=.*/, ""), cookie.replace(/;.*/, ""));
    return { url: url.href, status: response.status, headers: response.headers, text: await response.text() };
  }

  return {
    /** Opens a page, or submits its `form`. Gives the last page, or just `{ url }` for the first that `stopAt` matches. */
    async open(address: string | URL, { stopAt, onPage, ...first }: Visit = {}): Promise<Page | Pick<Page, "url">> {
      let page = await request(new URL(address), first);
      for (let hops = 0; hops < MAX_HOPS; hops++) {
        onPage?.(page);
        const location = page.headers.get("location");
        if (!location) return page;
        const next = new URL(location, page.url);
        if (stopAt?.test(next.href)) return { url: next.href };
        page = await request(next, next.pathname.startsWith("/interaction/") ? { form: { person } } : {});
      }
      throw new Error(`${address} redirects for ever`);
    },
  };
}
