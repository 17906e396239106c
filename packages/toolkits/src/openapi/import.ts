import { httpUrl, matcherFor, messageOf, PosternError, suggest } from "@postern/core";
import { isObject } from "@postern/mcp-wire";
import { safeName } from "@postern/tool-registry";
import type { Toolkit, ToolRecord } from "../tool-fields.js";
import { changedTool, newTool } from "../tool-rules.js";
import type { Toolkits } from "../toolkits.js";
import { type ApiOperation, argumentsOf, operationsOf } from "./api-operations.js";
import { objectIn, readDocument } from "./document.js";

interface ImportRequest {
  file: string;
  toolkit?: string | undefined;
  base_url?: string | undefined;
  prefix?: string | undefined;
  tags?: string[] | undefined;
  operations?: string[] | undefined;
  credential_provider_name?: string | undefined;
}

interface ImportReport {
  toolkit: Toolkit;
  added: string[];
  updated: string[];
  deactivated: string[];
  skipped: string[];
}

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

/** Makes a tool of each operation. Importing again updates them in place, and keeps what the operator has set. */
export async function importOpenApi(toolkits: Toolkits, request: ImportRequest): Promise<ImportReport> {
  const document = await readDocument(request.file);
  const all = operationsOf(document);
  const wanted = filterOperations(all, request);
  const skipped = Object.entries(objectIn(document.root, "paths")).flatMap(([path, item]) =>
    isObject(item) && item.$ref ? [`${path}: it refers to another document (${item.$ref}); bundle them first`] : [],
  );
  if (wanted.length === 0)
    throw new PosternError("invalid_input", `The document has no operations. ${skipped[0] ?? ""}`.trim());
  const title = String(objectIn(document.root, "info").title ?? "").trim();
  const outcomes = new Map<ToolRecord, "added" | "updated" | "deactivated">();

  const plan = (toolkit: Toolkit, present: ToolRecord[]): ToolRecord[] => {
    const byKey = new Map(present.map((record) => [record.operation, record]));
    const taken = new Set(present.map(({ name }) => name));
    const sibling = present.find(({ operation }) => operation);
    for (const operation of wanted) {
      const before = byKey.get(operation.key);
      // Keeps an earlier import's base URL, so that a reimport can't silently switch to the document's production URL.
      const function_name = request.base_url ?? (before ?? sibling)?.function_name ?? operation.serverUrl ?? "";
      if (!httpUrl.safeParse(function_name).success) {
        throw new PosternError(
          "invalid_input",
          `The document gives no absolute server URL for ${operation.key}. Give "base_url".`,
        );
      }
      const plain = `${request.prefix ?? ""}${operation.name}`.replace(/^mcp__+/, "mcp_");
      const name = before?.name ?? safeName(taken.has(safeName(plain)) ? `${plain} ${operation.key}` : plain);
      taken.add(name);
      try {
        const { summary, description, key } = operation;
        const { input_schema, http } = argumentsOf(operation, document);
        const record = changedTool(before ?? { ...newTool(toolkit.id, { name, function_name }), operation: key }, {
          input_schema,
          http: before?.http?.fixed ? { ...http, fixed: before.http.fixed } : http,
          function_name,
          display_name: summary.slice(0, 200) || name,
          description: [...new Set([summary, description])].filter(Boolean).join("\n\n") || key,
          dangerous: before?.dangerous ?? operation.method === "DELETE",
          credential_provider_name:
            request.credential_provider_name ?? (before ? undefined : sibling?.credential_provider_name),
        });
        outcomes.set(record, before ? "updated" : "added");
      } catch (error) {
        skipped.push(`${operation.key}: ${messageOf(error)}`);
      }
    }
    const keys = new Set(all.map(({ key }) => key));
    for (const record of present) {
      if (record.operation && record.is_active && !keys.has(record.operation))
        outcomes.set({ ...record, is_active: false }, "deactivated");
    }
    return [...outcomes.keys()];
  };

  const { toolkit, refused } = await toolkits.saveMany(request.toolkit ?? (title.slice(0, 100) || "API"), title, plan);
  const named = (outcome: string): string[] =>
    [...outcomes].flatMap(([record, its]) => (its === outcome && !refused.has(record) ? [record.name] : []));
  skipped.push(...[...refused].map(([{ operation }, reason]) => `${operation}: ${reason}`));
  return { toolkit, added: named("added"), updated: named("updated"), deactivated: named("deactivated"), skipped };
}
