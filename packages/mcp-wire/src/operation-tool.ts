import { jsonSchemaOf, type Operation, parseInput } from "@postern/core";
import { z } from "zod";
import { Json, type JsonObject } from "./json/json.js";
import { toolResult } from "./tool-result.js";

/** An operation in the shape of an MCP tool. Whoever offers it runs the operation, through the dispatcher. */
export interface OperationTool {
  readonly name: string;
  readonly definition: Json<JsonObject>;
  /** Throws `invalid_input`, using the tool's names for the fields. The message begins with `subject`. */
  check(args: Json<JsonObject>, subject: string): void;
  /** The operation's input for these arguments. */
  inputFor(args: Json<JsonObject>): JsonObject;
  resultFor(output: unknown): Json<JsonObject>;
}

/** For an operation that has an `mcp` name. `hidden` are fields that the caller can't give. */
export function operationTool(operation: Operation, hidden: readonly string[] = []): OperationTool {
  const { mcp = "", description, output, http } = operation;
  const { name, idAs, listAs } = typeof mcp === "string" ? { name: mcp } : mcp;
  const fields = Object.entries(operation.input.shape)
    .filter(([field]) => !hidden.includes(field))
    .map(([field, schema]) => [(field === "id" && idAs) || field, schema]);
  const input = idAs || hidden.length > 0 ? z.strictObject(Object.fromEntries(fields)) : operation.input;
  let definition: Json<JsonObject> | undefined;
  return {
    name,
    // Made on first use, since most gateways never list these.
    get definition() {
      const readOnlyHint = http.method === "GET";
      definition ??= Json.of({
        name,
        description,
        inputSchema: jsonSchemaOf(input, "input"),
        outputSchema: jsonSchemaOf(listAs ? z.object({ [listAs]: output }) : output, "output"),
        // In MCP, non-destructive means "only adds". That holds only for operations that create something (201).
        annotations: { readOnlyHint, destructiveHint: !readOnlyHint && http.status !== 201 },
      });
      return definition;
    },
    check: (args, subject) => void parseInput(input, args.value, subject),
    inputFor: (args) => (idAs ? args.with({ [idAs]: undefined, id: args.get(idAs) }) : args).value,
    resultFor: (returned) => toolResult(listAs ? { [listAs]: returned } : returned),
  };
}
