import type { IncomingMessage, ServerResponse } from "node:http";

const FORM = `<form action="/sign-in"><label>Name <input name="name"></label> <button>Sign in</button></form>`;
const STOCK = `<ul><li>Thé vert, 4 €</li><li>Coffee, 6 €</li></ul><script>console.warn("Stock is low")</script>`;

/** One page, which greets whoever its cookie names. `/sign-in?name=` sets that cookie. */
export function serveShop(request: IncomingMessage, response: ServerResponse): void {
  const { pathname, searchParams } = new URL(request.url ?? "/", "http://shop");
  if (pathname === "/sign-in") {
    const cookie = `customer=${encodeURIComponent(searchParams.get("name") ?? "")}; Max-Age=3600`;
    return void response.writeHead(303, { location: "/", "set-cookie": cookie }).end();
  }
  const customer = /customer=(\w+)/.exec(request.headers.cookie ?? "")?.[1];
  const body = customer ? `<h1>Signed in as ${customer}</h1>${STOCK}` : `<h1>Signed out</h1>${FORM}`;
  response
    .writeHead(200, { "content-type": "text/html; charset=utf-8", "cache-control": "no-store" })
    .end(`<!doctype html><title>Shop</title><link rel="icon" href="data:,">${body}`);
}
