import { type Dispatch, isAllowed, type Operation, PosternError, type Principal } from "@postern/core";
import {
  type Caller,
  EMPTY_OBJECT,
  type Era,
  Json,
  type JsonObject,
  type ListKind,
  type OperationTool,
  operationTool,
  type RelayedMethod,
  type Reply,
  toolError,
} from "@postern/mcp-wire";
import type { Catalogue } from "./catalogue.js";

const PASSED_TO_CLIENT: readonly string[] = ["rate_limited", "cancelled", "internal"];

/** A catalogue that offers operations as tools. An operation that a key may not call looks unknown to it. */
export class OperationTools<Services> implements Catalogue {
  readonly #byName = new Map<string, { operation: Operation<Services>; tool: OperationTool }>();
  readonly #dispatch: Dispatch<Services>;
  readonly #content: Catalogue | undefined;

  /** `content` serves the prompts, resources and extensions that go beside the tools. */
  constructor(operations: readonly Operation<Services>[], dispatch: Dispatch<Services>, content?: Catalogue) {
    for (const operation of operations.filter(({ mcp }) => mcp)) {
      const tool = operationTool(operation);
      this.#byName.set(tool.name, { operation, tool });
    }
    this.#dispatch = dispatch;
    this.#content = content;
  }

  async instructions(): Promise<string> {
    return "These tools administer a Postern gateway. Only those that this key's scopes allow are listed.";
  }

  async list(principal: Principal, kind: ListKind, era: Era): Promise<Uint8Array> {
    if (kind !== "tools") return this.#content?.list(principal, kind, era) ?? Buffer.from("[]");
    const allowed = [...this.#byName.values()].filter(({ operation }) => isAllowed(operation, principal));
    return Buffer.from(Json.of(allowed.map(({ tool }) => tool.definition)).text);
  }

  mirroredParams(): [] {
    return [];
  }

  extensions(principal: Principal): JsonObject | undefined {
    return this.#content?.extensions?.(principal);
  }

  extension(method: string, params: Json<JsonObject>, principal: Principal): Promise<Reply> | undefined {
    return this.#content?.extension?.(method, params, principal);
  }

  async request(method: RelayedMethod, params: Json<JsonObject>, caller: Caller): Promise<Reply> {
    if (method !== "tools/call" && this.#content) return this.#content.request(method, params, caller);
    const { principal, via, cancellation } = caller;
    const name = String((params.get("name") ?? params.get("uri"))?.value);
    const unknown = new PosternError(
      "not_found",
      `${method === "tools/call" ? "Tool " : ""}${name.slice(0, 500)} not found`,
    );
    const found = method === "tools/call" ? this.#byName.get(name) : undefined;
    if (!found) throw unknown;
    const { operation, tool } = found;
    let reports = 0;
    const progress = (message: string): void =>
      caller.notify("notifications/progress", Json.of({ progress: ++reports, message }));
    try {
      const args = params.get<JsonObject>("arguments") ?? EMPTY_OBJECT;
      // Validate here if the tool renames `id`, since the dispatcher's error would use the original name.
      if (Object(operation.mcp).idAs && isAllowed(operation, principal)) tool.check(args, `Invalid input for ${name}`);
      const invocation = { principal, via, cancellation, progress };
      return { result: tool.resultFor(await this.#dispatch(operation, tool.inputFor(args), invocation)) };
    } catch (thrown) {
      // The dispatcher has recorded the refusal; the caller must not learn that the tool exists.
      if (!isAllowed(operation, principal)) throw unknown;
      if (!(thrown instanceof PosternError) || PASSED_TO_CLIENT.includes(thrown.code)) throw thrown;
      return { result: toolError(thrown.message) };
    }
  }

  watch(uri: string): Promise<never> {
    return Promise.reject(new PosternError("not_found", `Resource not found: ${uri}`, { data: { uri } }));
  }
}
