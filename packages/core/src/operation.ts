import type { z } from "zod";
import type { Cancellation } from "./concurrency/cancellation.js";
import type { Principal, Scope, Via } from "./principal.js";

type HttpMethod = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

export interface Invocation {
  principal: Principal;
  via: Via;
  cancellation?: Cancellation | undefined;
  /** Reports progress to the waiting caller. */
  progress?(message: string): void;
  /** Present when the caller takes a stream of events ahead of the output. */
  emit?(event: { type: string } & Record<string, unknown>): void;
}

/** The output of an operation that gives a file. */
export interface Download {
  filename: string;
  content_type: string;
  text: AsyncIterable<string>;
}

type Field<Input extends z.ZodObject> = keyof z.output<Input> & string;

/** One thing that can be asked of a gateway. Its REST route, OpenAPI entry and CLI command all derive from this. */
export interface Operation<
  Services = never,
  Name extends string = string,
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
> {
  /** `noun.verb`, which is also the CLI command. */
  name: Name;
  description: string;
  scope: Scope;
  /** Another scope that will do instead. */
  orScope?: Scope;
  /** The only fields that `scope` suffices for; any other needs `admin`. Absent: all of them. */
  scopeCovers?: readonly Field<Input>[];
  input: Input;
  output: Output;
  /**
   * Path parameters are written `{field}`. With `streams`, a caller that accepts events gets an event stream. With
   * `download`, the output is a `Download`, which is sent as a file, and the operation has no command.
   */
  http: { method: HttpMethod; path: string; status?: 201; also?: HttpMethod; streams?: true; download?: true };
  /**
   * The name of the MCP management tool for this operation. Absent: it is not offered over MCP. `idAs` renames the
   * input field `id`. `listAs` names the field that wraps the output, and is required if that is a list.
   */
  mcp?: string | { name: string; idAs?: string; listAs?: string };
  cli?: {
    /** Fields taken as positional arguments. */
    arguments?: readonly Field<Input>[];
    /** Fields given as the path of a file that holds the value. */
    files?: readonly Field<Input>[];
    /** The fields shown in a table. */
    columns?: readonly string[];
  };
  /** Needs a running gateway, not only its stored state. */
  live?: true;
  /** The handler does its own auditing and rate limiting, so the dispatcher skips both. */
  auditsItself?: true;
  /** Fields that may hold secrets, and so are never recorded. */
  writeOnly?: readonly Field<Input>[];
  /** Fields that reach the handler as their original JSON text, so that large numbers keep every digit. */
  verbatim?: readonly Field<Input>[];
  /** Converts a multipart or URL-encoded form to input. Faults that it tolerates are added to `warnings`. */
  fromForm?(form: Record<string, string>, warnings: string[]): Record<string, unknown>;
  handler(input: z.output<Input>, services: Services, call: Invocation): z.output<Output> | Promise<z.output<Output>>;
}

/** Gives `defineOperation` for handlers that need `Services`. */
export function operationsOn<Services>(): <Name extends string, Input extends z.ZodObject, Output extends z.ZodType>(
  operation: Operation<Services, Name, Input, Output>,
) => Operation<Services, Name, Input, Output> {
  return (operation) => operation;
}
