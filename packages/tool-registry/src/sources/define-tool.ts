import {
  type Cancellation,
  EFFECTS,
  type Effect,
  messageOf,
  type Principal,
  parseInput,
  parseInputAsync,
  TRUST_LEVELS,
  type Trust,
  VERSION,
} from "@postern/core";
import { Json, refuseRoundedIntegers, toolError, toolResult } from "@postern/mcp-wire";
import { z } from "zod";
import { annotationsOf } from "../catalogue/effects.js";
import { ownName } from "../catalogue/names.js";
import type { Tool } from "../catalogue/tool.js";

export interface ToolContext {
  readonly principal: Principal;
  /** Aborted when the call is cancelled or runs out of time. */
  readonly signal: AbortSignal;
  /** Tells the caller how far the work is, which also keeps the call from timing out as idle. */
  progress(progress: number, total?: number, message?: string): void;
}

export interface ToolDefinition<Input extends z.ZodObject> {
  name: string;
  /** What a model reads to choose the tool, and what search looks through. */
  description: string;
  input: Input;
  effects: Effect | readonly Effect[];
  /** Where its results come from. By default "external" if it reaches outside or executes code, and else "ours". */
  trust?: Trust;
  /** A key needs one of these roles, beside its grant. */
  allowed_roles?: readonly string[];
  dangerous?: boolean;
  /** Returns text, any JSON value, or an MCP result. What it throws goes back to the caller as a tool error. */
  handler(args: z.output<Input>, context: ToolContext): unknown;
}

const definitionSchema = z.strictObject({
  name: ownName,
  description: z.string().min(1),
  input: z.instanceof(z.ZodObject, { error: "expected a schema made with z.object()" }),
  effects: z.preprocess(
    (effects) => (typeof effects === "string" ? [effects] : effects),
    z.array(z.enum(EFFECTS)).min(1),
  ),
  trust: z.enum(TRUST_LEVELS).optional(),
  allowed_roles: z.array(z.string()).default([]),
  dangerous: z.boolean().default(false),
  handler: z.function(),
});

function contextOf(principal: Principal, cancellation: Cancellation, progress: ToolContext["progress"]): ToolContext {
  return {
    principal,
    progress,
    get signal() {
      return cancellation.signal;
    },
  };
}

/** Makes an in-process tool. Its schema, handler and classification come together, so none can be missing. */
export function defineTool<Input extends z.ZodObject>(definition: ToolDefinition<Input>): Tool {
  const checked = parseInput(definitionSchema, definition, `Invalid definition of the tool "${definition.name}"`);
  const { name, description, effects, allowed_roles, dangerous } = checked;
  const inputSchema = z.toJSONSchema(definition.input, { io: "input" });
  return {
    name,
    names: [name],
    definition: Json.of({ name, description, inputSchema, annotations: annotationsOf(effects) }),
    effects,
    trust: checked.trust ?? (effects.includes("outside") || effects.includes("executes") ? "external" : "ours"),
    dangerous,
    enabled: true,
    allowedRoles: allowed_roles,
    mirrored: [],
    validate: (args) => parseInputAsync(definition.input, args.value, `Invalid arguments for ${name}`),
    async invoke(params, caller, args) {
      refuseRoundedIntegers(params.get("arguments"), name);
      const context = contextOf(caller.principal, caller.cancellation, (progress, total, message) =>
        caller.notify("notifications/progress", Json.of({ progress, total, message })),
      );
      const run = async (): Promise<unknown> => definition.handler(args as z.output<Input>, context);
      return { result: await caller.cancellation.race(run().then(toolResult, (error) => toolError(messageOf(error)))) };
    },
  };
}

export const appVersion: Tool = defineTool({
  name: "app_version",
  description: "Return the Postern version.",
  input: z.strictObject({}),
  effects: "read",
  handler: () => VERSION,
});
