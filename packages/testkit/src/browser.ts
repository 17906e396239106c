const MAX_HOPS = 20;

/** As much of a browser as a login needs. It keeps cookies, follows redirects, and tells an issuer that it is `person`. */
export function browserOf(person) {
  const jars = new Map();

  async function request(url, form, headers) {
    const jar = jars.get(url.origin) ?? jars.set(url.origin, new Map()).get(url.origin);
    const response = await fetch(url, {
      redirect: "manual",
      headers: { cookie: [...jar.values()].join("; "), ...(form && { origin: url.origin }), ...headers },
      ...(form && { method: "POST", body: new URLSearchParams(form) }),
    });
    for (const cookie of response.headers.getSetCookie()) jar.set(cookie.split("=")[0], cookie.split(";")[0]);
    return { url: url.href, status: response.status, headers: response.headers, text: await response.text() };
  }

  return {
    /** Opens a page, or submits its `form`. Gives the last page, or just `{ url }` for the first that `stopAt` matches. */
    async open(address, { form, headers, stopAt, onPage } = {}) {
      let page = await request(new URL(address), form, headers);
      for (let hops = 0; hops < MAX_HOPS; hops++) {
        onPage?.(page);
        if (!page.headers.has("location")) return page;
        const next = new URL(page.headers.get("location"), page.url);
        if (stopAt?.test(next.href)) return { url: next.href };
        page = await request(next, next.pathname.startsWith("/interaction/") ? { person } : undefined);
      }
      throw new Error(`${address} redirects for ever`);
    },
  };
}
