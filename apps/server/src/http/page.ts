import type { Context } from "hono";
import { html } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";

export type Markup = ReturnType<typeof html>;

const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

/** A small HTML page for the steps of signing in or connecting an account. */
export function page(
  context: Context,
  title: string,
  body: Markup | string,
  status = 200,
): Response | Promise<Response> {
  const markup = html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${title} · Postern</title>
<style>
  main { font: 16px/1.5 system-ui, sans-serif; max-width: 28rem; margin: 15vh auto; padding: 0 1rem; overflow-wrap: anywhere }
  h1 { font-size: 1.25rem }
  label, input { display: block; width: 100%; box-sizing: border-box }
  input, button { font: inherit; padding: .4rem .7rem; margin: .25rem 0 1rem }
</style>
<main><h1>${title}</h1>${body}</main>
</html>`;
  return context.html(markup, status as ContentfulStatusCode, HEADERS);
}
