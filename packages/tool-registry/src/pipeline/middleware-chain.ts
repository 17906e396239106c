import { Deadline, formatDuration, messageOf, PosternError, toolMatcher } from "@postern/core";
import {
  hasContentBlocks,
  isInputRequired,
  isObject,
  type Json,
  type JsonObject,
  parseExactly,
  withValue,
} from "@postern/mcp-wire";
import { isTool, type Tool } from "../catalogue/tool.js";
import type { Call, Stage, StageOptions } from "./call.js";
import { defineMiddleware, type Middleware, type MiddlewareCall, type ToolResult } from "./middleware.js";

/** Makes the error that the caller gets when a hook fails. */
type Failure = (why: string) => PosternError;

/** Runs the before hooks in order, and the after hooks in reverse, so that the first middleware is the outermost. */
export class MiddlewareChain {
  readonly #options: StageOptions;
  #all: readonly Middleware[] = [];
  #byTool = new WeakMap<Tool, readonly Middleware[]>();

  constructor(options: StageOptions) {
    this.#options = options;
  }

  /** Calls that have begun keep the middleware that they began with. */
  replace(middleware: readonly Middleware[]): void {
    this.#all = middleware.map(defineMiddleware);
    this.#byTool = new WeakMap();
  }

  readonly before: Stage = (call) => {
    if (this.#all.length === 0 || !isTool(call.callable)) return undefined;
    call.middleware = this.#matching(call.callable);
    return call.middleware.some(({ before }) => before) ? this.#runBefore(call, call.middleware) : undefined;
  };

  /** Skips protocol errors, and `input_required` unless the client is 2025, which would take it for a result. */
  readonly after: Stage = (call) => {
    const { middleware, reply } = call;
    if (!middleware?.some(({ after }) => after) || !reply.result) return undefined;
    if (call.caller.era === "modern" && isInputRequired(reply)) return undefined;
    return this.#runAfter(call, middleware, reply.result);
  };

  #matching(tool: Tool): readonly Middleware[] {
    const matching =
      this.#byTool.get(tool) ?? this.#all.filter(({ tools }) => !tools || toolMatcher(tools, "restrict")(tool));
    this.#byTool.set(tool, matching);
    return matching;
  }

  async #runBefore(call: Call, chain: readonly Middleware[]): Promise<void> {
    const refused: Failure = (why) => new PosternError("denied", `${call.callable.name} was refused: ${why}`);
    for (const middleware of chain.filter(({ before }) => before)) {
      const view = viewOf(call);
      let returned: JsonObject | undefined;
      try {
        const given = await this.#run(call, middleware, () => middleware.before?.(view), refused);
        if (given?.principal === view.principal)
          throw refused(`${labelOf(middleware)} returned the call, not its arguments`);
        returned = given;
      } finally {
        // Also after a refusal, so that a hook can mask what it refuses before the audit log stores it.
        const changed = edited(call.arguments, returned ?? view.arguments, refused);
        if (changed !== call.arguments) call.arguments = changed;
      }
    }
  }

  async #runAfter(call: Call, chain: readonly Middleware[], scrubbed: Json<JsonObject>): Promise<void> {
    let result = scrubbed;
    const withheld: Failure = (why) =>
      new PosternError("upstream_failed", `${call.callable.name} ran, but its result was withheld: ${why}`);
    for (const middleware of chain.filter(({ after }) => after).reverse()) {
      const copy = parseExactly<ToolResult>(result.text);
      const returned = await this.#run(call, middleware, () => middleware.after?.(copy, viewOf(call)), withheld);
      if (returned && !Array.isArray(returned.content)) throw withheld(`${labelOf(middleware)} gave no "content" list`);
      const changed = edited(result, returned ?? copy, withheld);
      if (changed !== result && !hasContentBlocks(changed) && hasContentBlocks(result))
        throw withheld(`${labelOf(middleware)} gave no "content" list of blocks, such as { type: "text", text }`);
      result = changed;
    }
    if (result === scrubbed) return;
    call.reply = { result };
    call.note("Middleware changed the result");
  }

  /** Runs one hook under `limits.call_timeout`, and gives the object that it returned, if any. */
  async #run(call: Call, middleware: Middleware, hook: () => unknown, fail: Failure): Promise<JsonObject | undefined> {
    const { cancellation } = call.caller;
    const { call_timeout } = this.#options.limits;
    const label = labelOf(middleware);
    const deadline = new Deadline(call_timeout, () =>
      cancellation.cancel(fail(`${label} took over ${formatDuration(call_timeout)} (limits.call_timeout).`)),
    );
    try {
      const returned = await cancellation.race(Promise.resolve(hook()));
      // Returning an error or `false` may have been meant as a refusal, so neither lets the call through.
      if (returned instanceof Error) throw returned;
      if (returned === undefined || isPlainObject(returned)) return returned;
      throw new Error(`${label} returned ${describe(returned)}, where a plain object or nothing is expected`);
    } catch (thrown) {
      if (cancellation.reason) throw cancellation.reason;
      if (middleware.name) call.note(`Stopped by ${label}`);
      throw fail(call.secrets.all.text(messageOf(thrown)));
    } finally {
      deadline.clear();
    }
  }
}

function edited(original: Json, value: unknown, fail: Failure): Json<JsonObject> {
  try {
    return withValue(original, value);
  } catch (error) {
    throw fail(`a middleware's change can't be sent: ${messageOf(error)}`);
  }
}

/** An instance of a class, such as the `Response` of a hook's last `fetch`, would serialise as `{}`. */
const isPlainObject = (value: unknown): value is JsonObject =>
  isObject(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value));

const describe = (value: unknown): string =>
  value instanceof Object ? `an instance of ${value.constructor.name}` : String(value).slice(0, 40);

const labelOf = ({ name }: Middleware): string => (name ? `the middleware "${name}"` : "a middleware");

/** Hooks get a tool's own name, so that a rename can't slip past one that compares names. */
function viewOf({ callable, caller, arguments: given, timed }: Call): MiddlewareCall {
  const { names, fixed } = callable as Tool;
  const args = timed && fixed ? fixed.conceal(given) : given;
  return {
    tool: names[0] ?? callable.name,
    principal: caller.principal,
    arguments: parseExactly(args.text),
    get signal() {
      return caller.cancellation.signal;
    },
  };
}
