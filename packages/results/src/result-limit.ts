import {
  type Accounting,
  type AuditEntry,
  PosternError,
  type Principal,
  parseInput,
  REDACTED,
  RESULT_READ,
} from "@postern/core";
import {
  type Caller,
  errorReply,
  failureText,
  isHeadersBlock,
  isRedacted,
  Json,
  type JsonObject,
  markRedacted,
  REDACTED_META,
  type Reply,
  RpcCode,
  toolError,
} from "@postern/mcp-wire";
import type { CallReport, LimitedCall, ResultLimiter, Tool } from "@postern/tool-registry";
import { abridged, roomUnder } from "./fit.js";
import { modelTextOf } from "./model-text.js";
import { OwnedResults, type OwnedResultsOptions } from "./owned-results.js";
import { previewOf } from "./preview.js";
import { type ReadInput, readInput, readPart } from "./reading/read-part.js";
import { partsOf, resultTextOf } from "./result-text.js";
import { unknownResult } from "./storage/stored-result.js";

/** Written out, and without a description for each field, because a model reads it in every round. */
const DEFINITION = Json.of<JsonObject>({
  name: RESULT_READ,
  description: "Read a stored result. Give id and one of search (text), path (as in rows[3].name), offset.",
  inputSchema: {
    type: "object",
    properties: {
      id: { type: "string" },
      search: { type: "string" },
      path: { type: "string" },
      offset: { type: "integer" },
    },
    required: ["id"],
  },
  annotations: { readOnlyHint: true, openWorldHint: false },
});

/** Stores the results that are over their caller's limit, and serves `result_read`. */
export class ResultLimit implements ResultLimiter {
  readonly #options: Accounting;
  readonly #results: OwnedResults;

  constructor(options: Accounting & OwnedResultsOptions) {
    this.#options = options;
    this.#results = new OwnedResults(options);
  }

  shorten({ result, error }: Reply, call: LimitedCall): Promise<Reply> | undefined {
    if ((result ?? error).byteLength <= call.limit) return undefined;
    if (result) return this.#shorten(result, call).then((shorter) => ({ result: shorter }));
    // This one is for the client, which needs all of it to ask its user.
    return error.value.code === RpcCode.UrlElicitationRequired ? undefined : this.#shortenError(error, call);
  }

  readerFor(limit: number): Tool {
    return {
      name: RESULT_READ,
      names: [RESULT_READ],
      definition: DEFINITION,
      effects: ["read"],
      // Each read taints as its own result did.
      trust: "ours",
      dangerous: false,
      enabled: true,
      allowedRoles: [],
      mirrored: [],
      validate: (args) => parseInput(readInput, args.value, `Invalid arguments for ${RESULT_READ}`),
      invoke: async (_, caller, input, report) => ({
        result: await caller.cancellation.race(this.#read(caller, input as ReadInput, limit, report)),
      }),
    };
  }

  /** A stored result whole, for a script, as the JSON that its outline shows. Like `result_read`, it is rate-limited and audited. */
  async load(principal: Principal, id: string): Promise<{ json: string; untrustedSource: string | undefined }> {
    const { rates, audit } = this.#options;
    const shownId = id.slice(0, 64);
    const entry: AuditEntry = {
      category: "tool_call",
      name: RESULT_READ,
      principal,
      via: principal.acting ? "agent" : "mcp",
      status: "ok",
      arguments: JSON.stringify({ id: shownId }),
      detail: "Loaded whole by a script",
    };
    try {
      rates.take(principal);
      if (!readInput.safeParse({ id }).success) throw unknownResult(shownId);
      const { header, read } = await this.#results.open(principal, id);
      const text = await this.#results.inTurn(principal, read);
      await audit.record(entry);
      return { json: header.isJson ? text : JSON.stringify(text), untrustedSource: header.untrustedSource };
    } catch (thrown) {
      await audit.recordRefusal({ ...entry, status: "denied", detail: PosternError.from(thrown).message });
      throw thrown;
    }
  }

  forgetConversation(id: string): Promise<void> {
    return this.#results.forgetConversation(id);
  }

  async #shorten(result: Json<JsonObject>, call: LimitedCall): Promise<Json<JsonObject>> {
    const { caller, limit } = call;
    // An HTTP reply's headers stay in view, so that its body is stored and outlined as the JSON that it is.
    const [first, more] = result.get("content")?.batches() ?? [];
    const blocks = first?.items ?? [];
    const headers = blocks.length === 2 && !more ? blocks[1] : undefined;
    if (headers && isHeadersBlock(headers, 1) && headers.byteLength < limit / 2) {
      const room = { ...call, limit: limit - headers.byteLength - 1 };
      const body = await this.#shorten(result.with({ content: blocks.slice(0, 1) }), room);
      return body.with({ content: [...(body.get("content")?.items ?? []), headers] });
    }
    const parts = await partsOf(result);
    if ((caller.principal.acting ? Buffer.byteLength(modelTextOf(parts)) : parts.size) <= limit) return result;
    const text = await resultTextOf(parts, Math.max(100, limit / 10));
    const storing = await this.#results.store(text, call);
    call.note("id" in storing ? `The result is stored as ${storing.id}` : `The result was cut, as ${storing.failure}`);
    return previewOf(parts, text, storing, limit);
  }

  /** A protocol error is stored as its JSON. What is sent is still an error with that code, as clients act on it. */
  async #shortenError(error: NonNullable<Reply["error"]>, call: LimitedCall): Promise<Reply> {
    const result = await this.#shorten(toolError(error.text, isRedacted({ error }) ? REDACTED_META : undefined), call);
    return errorReply(error.value.code, String(failureText({ result })), { _meta: result.get("_meta") });
  }

  async #read(
    { principal }: Caller,
    input: ReadInput,
    limit: number,
    report: CallReport | undefined,
  ): Promise<Json<JsonObject>> {
    try {
      const stored = await this.#results.open(principal, input.id);
      if (report) report.untrustedSource = stored.header.untrustedSource;
      const read = (): Promise<unknown[]> => readPart(stored, input, limit);
      const content = await (input.search || input.path ? this.#results.inTurn(principal, read) : read());
      const result = Json.of<JsonObject>({ content });
      return stored.header.isRedacted && result.mentions(REDACTED) ? markRedacted(result) : result;
    } catch (error) {
      if (!(error instanceof PosternError)) throw error;
      return toolError(abridged(error.message, roomUnder(limit)));
    }
  }
}
