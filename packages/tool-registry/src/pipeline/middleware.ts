import { type Principal, parseInput } from "@postern/core";
import type { JsonObject } from "@postern/mcp-wire";
import { z } from "zod";

/** A tool call, as a hook sees it. */
export interface MiddlewareCall {
  /** The tool's name, which an override's rename does not change. */
  readonly tool: string;
  readonly principal: Principal;
  /** The hook's own copy. In `before`, changing it has the same effect as returning it. */
  readonly arguments: JsonObject;
  /** Aborted when the call is cancelled or runs out of time. */
  readonly signal: AbortSignal;
}

/** An MCP tool result. */
export interface ToolResult extends JsonObject {
  content: ({ type: string; text?: string } & JsonObject)[];
  structuredContent?: unknown;
  isError?: boolean;
}

// biome-ignore lint/suspicious/noConfusingVoidType: a hook that returns nothing must need no `return`.
type Change<T> = T | void | Promise<T | void>;

/** Hooks that run on a tool call before it is validated, and on its result after scrubbing. */
export interface Middleware {
  /** For errors and the audit log. */
  name?: string | undefined;
  /** The tools that it applies to; `*` matches anything. By default all. */
  tools?: readonly string[] | undefined;
  /** Returns new arguments, or nothing. If it throws, the call is refused with that message. */
  before?(call: MiddlewareCall): Change<JsonObject>;
  /** Returns a new result, or nothing. If it throws, the result is withheld. */
  after?(result: ToolResult, call: MiddlewareCall): Change<ToolResult>;
}

const middlewareSchema = z
  .strictObject({
    name: z.string().optional(),
    tools: z.array(z.string()).min(1).optional(),
    before: z.function().optional(),
    after: z.function().optional(),
  })
  .refine(({ before, after }) => before || after, 'give "before", "after" or both');

/** Checks a middleware's shape, so that a misspelt hook is an error and not a guard that never runs. */
export function defineMiddleware(middleware: Middleware): Middleware {
  // An instance of a class may keep its state in fields of its own.
  const schema = middleware?.constructor === Object ? middlewareSchema : middlewareSchema.loose();
  parseInput(schema, middleware, `Invalid middleware${middleware?.name ? ` "${middleware.name}"` : ""}`);
  return middleware;
}
