import {
  Cancellation,
  type Invocation,
  MemoryBudget,
  messageOf,
  OPERATOR,
  type Operation,
  PosternError,
  type Principal,
  VERSION,
  type Via,
} from "@postern/core";
import { readBytes, WebExchange } from "@postern/mcp-endpoint";
import { Json, parseInTurns, requestRules } from "@postern/mcp-wire";
import { type Context, Hono } from "hono";
import { compress } from "hono/compress";
import type { Read } from "../auth/request-authenticator.js";
import { OPERATIONS } from "../operations.js";
import { CLI_USER_AGENT, fillPath } from "../rest-request.js";
import type { Services } from "../services.js";
import { methodsOf, openApiDocument } from "./openapi.js";
import { inputOf } from "./rest-input.js";
import { errorFor, fileResponse, withPlainAdvice } from "./rest-replies.js";
import { streamed } from "./rest-stream.js";

type Needs = Pick<Services, "config" | "limits" | "logger" | "dispatch" | "endpoints" | "store">;

interface RestOptions {
  services: Needs;
  via: Via;
  /** Runs first, for every request. */
  guard?(request: Request): void;
  /** Routes beside the operations. */
  routes?: Hono[];
  /** The headers of a 401. */
  challenge?(request: Request): Record<string, string>;
  /** Authenticates the request, and only then calls `read` for its body. */
  admit<Body>(request: Request, read: Read<Body>): Promise<[Principal, Body]>;
}

const HEADERS = {
  "content-type": "application/json",
  "cache-control": "no-store",
  "x-content-type-options": "nosniff",
};

function reply(value: unknown, status = 200, headers?: Record<string, string>): Response {
  return new Response(Json.of(value).text, { status, headers: { ...HEADERS, ...headers } });
}

/** The REST routes, all made from the operation table. */
export function createRestApp({ services, via, guard, routes = [], challenge, admit }: RestOptions): Hono {
  const { limits, logger, dispatch } = services;
  const app = new Hono();

  app.use((context, next) => {
    guard?.(context.req.raw);
    return next();
  });
  app.get("/api/v1/health", () => reply({ status: "ok", version: VERSION }));
  // Cached, since it is slow to make and needs no key.
  let document: { url: string | undefined; json: Json } | undefined;
  app.get("/api/v1/openapi.json", compress(), () => {
    const url = services.config.api.external_url;
    if (!document || document.url !== url) document = { url, json: Json.of(openApiDocument(OPERATIONS, url)) };
    return reply(document.json);
  });

  const failure = (thrown: unknown): PosternError => PosternError.reported(thrown, logger);

  const serve = async (operation: Operation, { req, env }: Context): Promise<Response> => {
    const [principal, sent] = await admit(req.raw, async (onGrowth) => {
      const body = await readBytes(req.raw, limits.message_size, onGrowth);
      return { body, parsed: await parseInTurns(body, requestRules(limits)) };
    });
    const { unread } = services.endpoints;
    // Too many unread replies block a caller's GETs and tool calls, but not key revocation or the emergency stop.
    if (req.method === "GET" || operation.name === "tools.call")
      unread.checkRoom(principal, () => ({ category: "admin", name: operation.name, via }));
    const counted = (): WebExchange => Object.assign(new WebExchange(req.raw, env), { account: { unread, principal } });
    const warnings: string[] = [];
    const request = {
      params: req.param(),
      query: req.queries(),
      contentType: req.header("content-type") ?? "",
      ...sent,
    };
    const input = await inputOf(operation, request, warnings);
    const cancellation = new Cancellation();
    req.raw.signal.addEventListener("abort", () =>
      cancellation.cancel(new PosternError("cancelled", "The client hung up.")),
    );
    const isCli = via === "cli" || req.header("user-agent") === CLI_USER_AGENT;
    const run = (more?: Pick<Invocation, "emit">): Promise<unknown> => {
      const output = dispatch(operation, input, { principal, via, cancellation, ...more });
      // A tool's result and its errors are the tool's own.
      if (operation.name === "tools.call") return output;
      return output.then(
        (given) => (isCli ? given : withPlainAdvice(given)),
        (thrown) => Promise.reject(errorFor(failure(thrown), operation, input, isCli)),
      );
    };
    if (operation.http.streams && req.header("accept")?.includes("text/event-stream"))
      return streamed(counted(), limits, cancellation, (emit) => run({ emit }));
    const output = Object(await run());
    if (operation.http.download) return fileResponse(output, HEADERS);
    const json = Json.of(
      warnings.length > 0 ? { ...output, warnings: [...warnings, ...(output.warnings ?? [])] } : output,
    );
    const { status = 200 } = operation.http;
    if (json.weight < MemoryBudget.LARGE_FROM_BYTES || req.method === "HEAD") return reply(json, status);
    const exchange = counted();
    exchange.respond(status, HEADERS, json.wire);
    return exchange.response;
  };
  for (const operation of OPERATIONS as readonly Operation[]) {
    app.on(
      methodsOf(operation),
      fillPath(operation.http.path, (field) => `:${field}`),
      (context) => serve(operation, context),
    );
  }

  for (const others of routes) app.route("/", others);

  app.notFound(({ req }) => {
    throw new PosternError(
      "not_found",
      `There is no route ${req.method} ${req.path}. See /api/v1/openapi.json; MCP is at /mcp.`,
    );
  });
  app.onError((thrown, { req }) => {
    const { code, message, data, status, retryAfterSeconds } = failure(thrown);
    const wait = retryAfterSeconds ? { "retry-after": String(retryAfterSeconds) } : undefined;
    return reply({ error: { code, message, data } }, status, code === "unauthenticated" ? challenge?.(req.raw) : wait);
  });
  return app;
}

/** The REST routes for the local CLI. It needs no key: access to the home makes it the operator. */
export function createOperatorApp(services: Needs): Hono {
  return createRestApp({
    services,
    via: "cli",
    async admit(_, read) {
      // The operator is told the cause, which may name the database's address.
      await services.store.catchUp()?.catch(({ code, message, cause }: PosternError) => {
        throw new PosternError(code, cause ? `${message} The cause: ${messageOf(cause)}` : message);
      });
      return [OPERATOR, await read()];
    },
  });
}
