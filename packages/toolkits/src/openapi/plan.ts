import { setImmediate as nextTurn } from "node:timers/promises";
import { httpUrl, messageOf, PosternError } from "@postern/core";
import { isObject } from "@postern/mcp-wire";
import { safeName } from "@postern/tool-registry";
import type { Toolkit, ToolRecord } from "../tool-fields.js";
import { changedTool, newTool } from "../tool-rules.js";
import type { Toolkits } from "../toolkits.js";
import { type ApiOperation, argumentsOf } from "./api-operations.js";
import { type OpenApiDocument, objectIn } from "./document.js";
import { withFixedArguments } from "./fixed-arguments.js";
import type { ImportRequest } from "./import-fields.js";
import { digestOf, documentServerOf, followsDocument } from "./same-api.js";

/** Works out, without saving anything, what an import makes of a toolkit's tools. */
export class ImportPlan {
  readonly tools: { before: ToolRecord | undefined; after: ToolRecord }[] = [];
  /** The tools to switch off, as their operations have left the document. */
  readonly departed: ToolRecord[] = [];
  readonly skipped: string[] = [];
  readonly #notes: string[] = [];
  /** The reasons that `skipped` gives, which no note repeats. */
  readonly #reasons = new Set<string>();
  readonly #toolkits: Toolkits;
  readonly #document: OpenApiDocument;
  readonly #operations: ApiOperation[];
  readonly #request: ImportRequest;
  /** Paths whose operations are unknown, which is no sign that they have gone. */
  readonly #unreadPaths = new Set<string>();
  readonly #byOperation = new Map<string, ToolRecord>();
  /** An earlier tool for each of the document's servers, whose address and credential a new one takes. */
  readonly #byServer = new Map<string, ToolRecord>();
  readonly #names = new Set<string>();
  /** Digests of the servers that the document names. */
  readonly #servers: Set<string>;
  #toolkitId = "";
  #isPerUser = false;

  constructor(toolkits: Toolkits, document: OpenApiDocument, operations: ApiOperation[], request: ImportRequest) {
    this.#toolkits = toolkits;
    this.#document = document;
    this.#operations = operations;
    this.#request = request;
    this.#servers = new Set(operations.map(({ serverUrl }) => digestOf(serverUrl)));
    for (const [path, item] of Object.entries(objectIn(document.root, "paths"))) {
      if (path.startsWith("x-") || !isObject(item)) continue;
      const reason = path.startsWith("/") ? document.dead.get(item) : "a path must begin with /";
      if (!reason) continue;
      this.#unreadPaths.add(path);
      this.#skip(path, reason);
    }
  }

  get notes(): string[] {
    const { notes, dead } = this.#document;
    const others = [...new Set(dead.values())].filter((reason) => !this.#reasons.has(reason));
    return [...notes, ...others.map((reason) => `Left out, as ${reason}`), ...this.#notes];
  }

  start(toolkit: Toolkit, present: ToolRecord[]): void {
    this.#toolkitId = toolkit.id;
    this.#isPerUser = toolkit.account.credentials === "per-user";
    const keys = new Set(this.#operations.map(({ key }) => key));
    for (const tool of present) {
      const { name, operation, is_active } = tool;
      this.#names.add(name);
      if (!operation) continue;
      this.#byOperation.set(operation, tool);
      const server = documentServerOf(tool);
      if (!this.#byServer.get(server)?.is_active) this.#byServer.set(server, tool);
      if (!is_active || keys.has(operation)) continue;
      if (this.#unreadPaths.has(operation.replace(/^\S+ /, ""))) this.#noteKept(operation);
      else this.departed.push({ ...tool, is_active: false, left_document: true });
    }
  }

  /** Plans an operation's tool, or notes why it is skipped. Calls are served in between. */
  async add(operation: ApiOperation): Promise<void> {
    await nextTurn();
    const { key, path, definition, parameters } = operation;
    const shared = objectIn(this.#document.root.paths, path).parameters;
    const body = objectIn(definition, "requestBody");
    const parts = [definition, shared, definition.parameters, ...parameters, body, body.content];
    const dead = [...parts, ...Object.values(objectIn(body, "content"))].find((part) => this.#document.dead.has(part));
    if (dead) return this.#skip(key, String(this.#document.dead.get(dead)));
    const before = this.#byOperation.get(key);
    const earlier = before ?? this.#siblingOf(operation);
    // An earlier import's address stays, so that a reimport can't silently switch to the document's production URL.
    const kept = before || !this.#hasOwnServer(operation) ? earlier?.function_name : undefined;
    const address = this.#request.base_url ?? kept ?? operation.serverUrl ?? "";
    if (!httpUrl.safeParse(address).success) {
      throw new PosternError(
        "invalid_input",
        `The document gives no absolute server URL for ${key}. Give "base_url", with the path that the API is under.`,
      );
    }
    try {
      if (earlier && !kept) this.#checkNewOrigin(address, earlier);
      const after = this.#toolFor(operation, address, before, earlier);
      this.#toolkits.check(after);
      this.#names.add(after.name);
      this.tools.push({ before, after });
    } catch (error) {
      const remedy = error instanceof PosternError && error.code === "conflict" ? ' Give a "prefix".' : "";
      this.#skip(key, `${messageOf(error)}${remedy}`);
    }
  }

  #skip(key: string, reason: string): void {
    this.skipped.push(`${key}: ${reason}`);
    this.#reasons.add(reason);
    this.#noteKept(key);
  }

  #noteKept(key: string): void {
    const tool = this.#byOperation.get(key);
    if (tool) this.#notes.push(`${key}: its tool "${tool.name}" stays as it was`);
  }

  #siblingOf({ serverUrl }: ApiOperation): ToolRecord | undefined {
    const [first] = this.#byServer.values();
    return this.#byServer.get(digestOf(serverUrl)) ?? first;
  }

  /** Whether an operation names a new server, while the earlier tools call one that the document still names. */
  #hasOwnServer({ serverUrl }: ApiOperation): boolean {
    const [first] = this.#byServer.values();
    if (!first || !serverUrl || this.#byServer.has(digestOf(serverUrl))) return false;
    return followsDocument(first) && this.#servers.has(documentServerOf(first));
  }

  /** Throws if the document alone would lead the toolkit's credentials to an origin that they have not gone to. */
  #checkNewOrigin(address: string, sibling: ToolRecord): void {
    const { base_url, credential_provider_name, toolkit } = this.#request;
    const { origin } = new URL(address);
    if (base_url || origin === URL.parse(sibling.function_name)?.origin) return;
    const refusal = (what: string, field: string): Error =>
      new Error(
        `it is at ${origin}, which is new to the toolkit. To send ${what} there, name the ${field} when you import. On a command line, import with --${field}.`,
      );
    if (this.#isPerUser && !toolkit) throw refusal("people's accounts", "toolkit");
    if (sibling.credential_provider_name && !credential_provider_name) throw refusal("a credential", "credential");
  }

  #toolFor(operation: ApiOperation, function_name: string, before?: ToolRecord, earlier?: ToolRecord): ToolRecord {
    const { summary, description, key, serverUrl } = operation;
    const { prefix = "", credential_provider_name: named } = this.#request;
    const plain = `${prefix}${operation.name}`.replace(/^mcp__+/, "mcp_");
    const name = before?.name ?? safeName(this.#names.has(safeName(plain)) ? `${plain} ${key}` : plain);
    const provider = named ?? earlier?.credential_provider_name;
    const credential = provider ? this.#toolkits.credentialPlace(provider) : undefined;
    const { input_schema, http, notes } = argumentsOf(operation, this.#document, credential);
    this.#notes.push(...notes.map((note) => `${key}: ${note}`));
    const { left_document, ...tool } = before ?? newTool(this.#toolkitId, { name, function_name });
    return changedTool(
      { ...tool, operation: key, document_server: digestOf(serverUrl) },
      {
        input_schema,
        http: withFixedArguments(http, before?.http),
        function_name,
        display_name: summary.slice(0, 200) || name,
        description: [...new Set([summary, description])].filter(Boolean).join("\n\n") || key,
        dangerous: before?.dangerous ?? operation.method === "DELETE",
        is_active: left_document,
        credential_provider_name: named ?? (before ? undefined : earlier?.credential_provider_name),
      },
    );
  }
}
