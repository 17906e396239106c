import { classifyInboundRequest, type InboundLadderRejection } from "@modelcontextprotocol/server";
import type { Json } from "@postern/mcp-wire";
import type { Exchange } from "./http/exchange.js";
import { withoutArguments } from "./methods.js";

export type Route = { kind: "legacy" } | { kind: "modern"; version: string | undefined } | InboundLadderRejection;

const MAX_CACHED_KEYS = 256;
const MAX_KEY_CHARS = 2048;

const isId = (value: unknown): boolean => typeof value === "string" || Number.isSafeInteger(value);

/** Whether it is a well-formed request with params, and no other members. */
function isCacheable(body: Json): boolean {
  const params = body.get("params");
  return (
    body.keys.length === 4 &&
    body.get("jsonrpc")?.value === "2.0" &&
    isId(body.get("id")?.value) &&
    Boolean(params?.isObject) &&
    (params?.get("_meta")?.isObject ?? true)
  );
}

/** The cache key: all that the SDK's verdict on a request depends on. Undefined if it can't be cached. */
function cacheKeyOf(body: Json, version: string | undefined, method: string | undefined): string | undefined {
  const meta = body.get("params")?.get("_meta");
  // No header can hold a NUL, so a NUL can stand for an absent header.
  let cacheKey = `${version ?? "\0"}\n${method ?? "\0"}\n${body.get("method")?.text}`;
  for (const [key, member] of meta?.members ?? []) {
    if (key === "progressToken" && !isId(member.value)) return undefined;
    if (key.startsWith("io.modelcontextprotocol/")) cacheKey += `\n${key.length}${key}${member.text}`;
  }
  return cacheKey.length <= MAX_KEY_CHARS ? cacheKey : undefined;
}

/**
 * Asks the SDK which era a message belongs to, or why it is malformed. A client sends the same envelope with every
 * request, so accepted envelopes are cached, which saves about 5 µs a call.
 */
export class Classifier {
  readonly #accepted = new Map<string, Route>();
  /** A fast path for a repeated envelope. Building the cache key takes 2% of a 2026 client's small call. */
  #last: { envelope: unknown[]; route: Route } | undefined;

  classify(exchange: Exchange, body: Json): Route {
    const protocolVersionHeader = exchange.header("mcp-protocol-version");
    const mcpMethodHeader = exchange.header("mcp-method");
    const cacheable = isCacheable(body);
    const meta = body.get("params")?.get("_meta");
    const envelope = [protocolVersionHeader, mcpMethodHeader, body.get("method")?.text, meta?.text];
    if (cacheable && this.#last?.envelope.every((part, at) => part === envelope[at])) return this.#last.route;
    const cacheKey = cacheable ? cacheKeyOf(body, protocolVersionHeader, mcpMethodHeader) : undefined;
    const known = cacheKey && this.#accepted.get(cacheKey);
    // The envelope's parts keep the whole request in memory, so only a small one is kept.
    if (known && !body.isLarge && body.text.length <= MAX_KEY_CHARS) this.#last = { envelope, route: known };
    if (known) return known;

    const outcome = classifyInboundRequest({
      httpMethod: "POST",
      protocolVersionHeader,
      mcpMethodHeader,
      body: (body.isLarge ? body.with({ params: withoutArguments(body.get("params")) }) : body).value,
    });
    if (outcome.kind === "reject") return outcome;
    const route: Route =
      outcome.kind === "modern" ? { kind: "modern", version: outcome.classification.revision } : { kind: "legacy" };
    if (this.#accepted.size >= MAX_CACHED_KEYS) this.#accepted.clear();
    if (cacheKey) this.#accepted.set(cacheKey, route);
    return route;
  }
}
