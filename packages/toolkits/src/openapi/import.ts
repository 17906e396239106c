import { setImmediate as nextTurn } from "node:timers/promises";
import { type Invocation, matcherFor, PosternError, suggest } from "@postern/core";
import { Json } from "@postern/mcp-wire";
import { chooseBackend } from "../backends/choose-backend.js";
import type { ToolRecord } from "../tool-fields.js";
import type { Toolkits } from "../toolkits.js";
import { type ApiOperation, operationsOf } from "./api-operations.js";
import { type OpenApiDocument, objectIn } from "./document.js";
import type { ImportReport, ImportRequest } from "./import-fields.js";
import { ImportPlan } from "./plan.js";
import { readDocument } from "./read-document.js";
import { checkSameApi, provenanceOf } from "./same-api.js";
import { suggestCredentials } from "./suggest-credentials.js";

const OPERATIONS_PER_REPORT = 250;
const MAX_REASONS_SHOWN = 5;

/** The operations that the filters leave. A filter that matches nothing is probably mistyped. */
function filterOperations(all: ApiOperation[], { tags = [], operations = [] }: ImportRequest): ApiOperation[] {
  const filters = [
    { what: "tag", patterns: tags, namesOf: (operation: ApiOperation) => operation.tags },
    { what: "operation", patterns: operations, namesOf: ({ id, key }: ApiOperation) => [id, key] },
  ];
  const picked = filters.flatMap(({ what, patterns, namesOf }) =>
    patterns.flatMap((pattern) => {
      const matches = matcherFor([pattern.toLowerCase()]);
      const matching = all.filter((operation) => namesOf(operation).some((name) => matches(name.toLowerCase())));
      if (matching.length > 0) return matching;
      throw new PosternError(
        "invalid_input",
        `The document has no ${what} "${pattern}".${suggest(pattern, [...new Set(all.flatMap(namesOf))])}`,
      );
    }),
  );
  return tags.length + operations.length > 0 ? [...new Set(picked)] : all;
}

/** The document's operations, each with an absolute server URL, or none if a variable in it has no value. */
function locatedOperations(document: OpenApiDocument): ApiOperation[] {
  return operationsOf(document).map((operation) => {
    const serverUrl = operation.serverUrl || "/";
    if (/\{.*\}/.test(serverUrl)) return { ...operation, serverUrl: undefined };
    const absolute = /^https?:\/\//i.test(serverUrl) ? serverUrl : URL.parse(serverUrl, document.url?.href)?.href;
    return { ...operation, serverUrl: absolute };
  });
}

/** A note for each operation that has another server than most do, since `base_url` replaces that one too. */
function replacedServers(operations: ApiOperation[]): string[] {
  const counts = new Map<string | undefined, number>();
  for (const { serverUrl } of operations) counts.set(serverUrl, (counts.get(serverUrl) ?? 0) + 1);
  const [usual] = [...counts].sort(([, a], [, b]) => b - a)[0] ?? [];
  return operations.flatMap(({ key, serverUrl }) =>
    serverUrl && serverUrl !== usual ? `${key}: "base_url" replaces its own server, ${serverUrl}` : [],
  );
}

function nothingImported(skipped: string[]): PosternError {
  if (skipped.length === 0) return new PosternError("invalid_input", "The document has no operations.");
  const more = skipped.length > MAX_REASONS_SHOWN ? [`and ${skipped.length - MAX_REASONS_SHOWN} more`] : [];
  const reasons = [...skipped.slice(0, MAX_REASONS_SHOWN), ...more].join("\n");
  return new PosternError("invalid_input", `Nothing was imported, as every operation was skipped:\n${reasons}`);
}

function changesTo(before: ToolRecord, after: ToolRecord): string[] {
  const fields = ["input_schema", "http", "description", "display_name", "function_name", "credential_provider_name"];
  return (fields as (keyof ToolRecord)[]).filter((field) => Json.of(before[field]).text !== Json.of(after[field]).text);
}

const distinct = (values: string[]): string[] => [...new Set(values)];

/** Makes a tool of each operation. Importing again updates them in place, and keeps what the operator has set. */
export async function importOpenApi(
  toolkits: Toolkits,
  request: ImportRequest,
  { progress, cancellation }: Pick<Invocation, "progress" | "cancellation"> = {},
): Promise<ImportReport> {
  const { dry_run = false } = request;
  const document = await readDocument(request);
  const all = locatedOperations(document);
  const plan = new ImportPlan(toolkits, document, all, request);
  if (all.length === 0) throw nothingImported(plan.skipped.length > 0 ? plan.skipped : plan.notes);
  const wanted = filterOperations(all, request);
  const title = String(objectIn(document.root, "info").title ?? "").trim();

  const name = request.toolkit ?? (title.slice(0, 100) || "API");
  const toolkit = await toolkits.saveMany(name, title, async (toolkit, present) => {
    checkSameApi(toolkit, present, all, request);
    plan.start(toolkit, present);
    for (const [done, operation] of wanted.entries()) {
      if (cancellation?.reason) throw cancellation.reason;
      if (wanted.length > OPERATIONS_PER_REPORT && done % OPERATIONS_PER_REPORT === 0)
        progress?.(`Made tools of ${done} of ${wanted.length} operations`);
      await plan.add(operation);
    }
    if (plan.tools.length === 0) throw nothingImported(plan.skipped);
    if (dry_run) return undefined;
    // Tools that this import leaves alone get its provenance too, or an earlier document would still be recognised.
    const provenance = provenanceOf(request);
    const saved = [
      ...present.filter(({ operation }) => operation),
      ...plan.tools.map(({ after }) => after),
      ...plan.departed,
    ];
    return [...new Map(saved.map((tool) => [tool.id, { ...tool, provenance }])).values()];
  });

  await nextTurn();
  const { tools, departed, skipped, notes } = plan;
  const records = tools.map(({ after }) => after);
  const addresses = [...new Map(records.map((tool) => [tool.function_name, tool])).values()].map(
    (tool) => chooseBackend(tool).maskedFields(false).function_name,
  );
  const credentials = distinct(records.flatMap((tool) => tool.credential_provider_name ?? []));
  const afterwards = new Map([...toolkits.records(toolkit), ...records, ...departed].map((tool) => [tool.id, tool]));
  const listed = [...afterwards.values()].filter(({ is_active }) => is_active);
  return {
    toolkit: toolkit.slug,
    toolkit_id: toolkits.find(toolkit.slug)?.id ?? null,
    dry_run,
    addresses: distinct(addresses),
    credentials,
    suggested_credentials: credentials.length > 0 ? [] : suggestCredentials(document, toolkit.slug, addresses),
    ...(dry_run && { tokens: await toolkits.tokensOf(toolkit, listed) }),
    added: tools.flatMap(({ before, after }) => (before ? [] : after.name)),
    updated: tools.flatMap(({ before }) => before?.name ?? []),
    changed: tools.flatMap(({ before, after }) => {
      const fields = before ? changesTo(before, after) : [];
      return fields.length > 0 ? `${after.name}: ${fields.join(", ")}` : [];
    }),
    reactivated: tools.flatMap(({ before }) => (before?.left_document ? before.name : [])),
    deactivated: departed.map(({ name }) => name),
    skipped,
    notes: [...notes, ...(request.base_url ? replacedServers(wanted) : [])],
  };
}
