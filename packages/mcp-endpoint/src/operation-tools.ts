import {
  type Dispatch,
  isAllowed,
  jsonSchemaOf,
  type Operation,
  PosternError,
  type Principal,
  parseInput,
} from "@postern/core";
import {
  type Caller,
  EMPTY_OBJECT,
  Json,
  type JsonObject,
  type ListKind,
  type RelayedMethod,
  type Reply,
  toolError,
} from "@postern/mcp-wire";
import { z } from "zod";
import type { Catalogue } from "./catalogue.js";

const PASSED_TO_CLIENT: readonly string[] = ["rate_limited", "cancelled", "internal"];

type ToolShape = Exclude<Operation["mcp"], string | undefined>;

function shapeOf({ mcp = "" }: Operation): ToolShape {
  return typeof mcp === "string" ? { name: mcp } : mcp;
}

function inputOf(operation: Operation): z.ZodObject {
  const { idAs } = shapeOf(operation);
  const { id, ...others } = operation.input.shape;
  return idAs ? z.strictObject({ [idAs]: id, ...others }) : operation.input;
}

/** The operations that MCP may see, as tools. A key lists, and finds, only those that it may call. */
export class OperationTools<Services> implements Catalogue {
  readonly #byName: Map<string, Operation<Services>>;
  readonly #dispatch: Dispatch<Services>;
  readonly #definitions = new Map<Operation<Services>, Json>();

  constructor(operations: readonly Operation<Services>[], dispatch: Dispatch<Services>) {
    this.#byName = new Map(
      operations.flatMap((operation) => (operation.mcp ? [[shapeOf(operation).name, operation]] : [])),
    );
    this.#dispatch = dispatch;
  }

  async instructions(): Promise<string> {
    return "These tools administer a Postern gateway. Only those that this key's scopes allow are listed.";
  }

  async list(principal: Principal, kind: ListKind): Promise<Uint8Array> {
    const allowed =
      kind === "tools" ? [...this.#byName.values()].filter((operation) => isAllowed(operation, principal)) : [];
    return Buffer.from(Json.of(allowed.map((operation) => this.#definitionOf(operation))).text);
  }

  mirroredParams(): [] {
    return [];
  }

  async request(method: RelayedMethod, params: Json<JsonObject>, caller: Caller): Promise<Reply> {
    const { principal, via, cancellation } = caller;
    const name = String((params.get("name") ?? params.get("uri"))?.value);
    const unknown = new PosternError(
      "not_found",
      `${method === "tools/call" ? "Tool " : ""}${name.slice(0, 500)} not found`,
    );
    const operation = method === "tools/call" ? this.#byName.get(name) : undefined;
    if (!operation) throw unknown;
    let reports = 0;
    const progress = (message: string): void =>
      caller.notify("notifications/progress", Json.of({ progress: ++reports, message }));
    try {
      const { idAs, listAs } = shapeOf(operation);
      const given = params.get<JsonObject>("arguments") ?? EMPTY_OBJECT;
      // Checked under the tool's own names first, so that a complaint names a field that the caller can give.
      if (idAs && isAllowed(operation, principal))
        parseInput(inputOf(operation), given.value, `Invalid input for ${name}`);
      const input = idAs ? given.with({ [idAs]: undefined, id: given.get(idAs) }) : given;
      const returned = await this.#dispatch(operation, input.value, { principal, via, cancellation, progress });
      const output = Json.of(listAs ? { [listAs]: returned } : returned);
      return { result: Json.of({ content: [{ type: "text", text: output.text }], structuredContent: output }) };
    } catch (thrown) {
      // The dispatcher has recorded the refusal; the caller learns no more than its list told it.
      if (!isAllowed(operation, principal)) throw unknown;
      if (!(thrown instanceof PosternError) || PASSED_TO_CLIENT.includes(thrown.code)) throw thrown;
      return { result: toolError(thrown.message) };
    }
  }

  watch(uri: string): Promise<never> {
    return Promise.reject(new PosternError("not_found", `Resource not found: ${uri}`, { data: { uri } }));
  }

  #definitionOf(operation: Operation<Services>): Json {
    const { description, output, http } = operation;
    const { name, listAs } = shapeOf(operation);
    const readOnlyHint = http.method === "GET";
    const definition =
      this.#definitions.get(operation) ??
      Json.of({
        name,
        description,
        inputSchema: jsonSchemaOf(inputOf(operation), "input"),
        outputSchema: jsonSchemaOf(listAs ? z.object({ [listAs]: output }) : output, "output"),
        // In MCP, a tool that is not destructive only adds, which is true here just of those that create something.
        annotations: { readOnlyHint, destructiveHint: !readOnlyHint && http.status !== 201 },
      });
    this.#definitions.set(operation, definition);
    return definition;
  }
}
