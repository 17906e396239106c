import { createHash } from "node:crypto";
import { PosternError } from "@postern/core";
import type { Provenance, Toolkit, ToolRecord } from "../tool-fields.js";
import type { ApiOperation } from "./api-operations.js";
import { isDocumentUrl } from "./document-source.js";
import type { ImportRequest } from "./import-fields.js";

/** An address is compared and stored as a digest, since a URL may hold a secret. No address has one too. */
export const digestOf = (address = ""): string =>
  createHash("sha256").update(address.replace(/\/+$/, "")).digest("base64url").slice(0, 16);

/** A digest of the server that a tool's document gave. Without a record of it, the one that the tool calls. */
export const documentServerOf = (tool: ToolRecord): string => tool.document_server ?? digestOf(tool.function_name);

/** Whether a tool calls the address that its document gave, and not one that a person did. */
export const followsDocument = (tool: ToolRecord): boolean => documentServerOf(tool) === digestOf(tool.function_name);

export function provenanceOf({ file, files = {}, source }: ImportRequest): Provenance {
  if (!isDocumentUrl(file))
    return {
      contents: digestOf(JSON.stringify([file, Object.entries(files).sort()])),
      source: source && digestOf(source),
    };
  const { origin, pathname, search } = new URL(file);
  return { source: digestOf(origin + pathname + search) };
}

/** Whether the import gives a tool's own address, by `base_url` or else by a server of the document. */
function isAtAddress(tools: ToolRecord[], operations: ApiOperation[], { base_url }: ImportRequest): boolean {
  const addresses = base_url ? [base_url] : new Set(operations.flatMap(({ serverUrl }) => serverUrl ?? []));
  const digests = new Set([...addresses].map((address) => digestOf(address)));
  return tools.some((tool) => digests.has(digestOf(tool.function_name)));
}

/** Whether the document is certainly of the API that `tools` were imported from. Being alike is no proof. */
function isSameApi(tools: ToolRecord[], operations: ApiOperation[], request: ImportRequest): boolean {
  const { base_url } = request;
  const addresses = new Map(operations.map(({ key, serverUrl }) => [key, base_url ?? serverUrl]));
  const affected = tools.filter(({ is_active, operation }) => is_active || addresses.has(String(operation)));
  const calls = (tool: ToolRecord, address?: string): boolean => digestOf(tool.function_name) === digestOf(address);
  if (base_url && !affected.every((tool) => calls(tool, base_url))) return false;
  // One method at one URL is one endpoint, whichever document describes it.
  if (affected.length > 0 && affected.every((tool) => calls(tool, addresses.get(String(tool.operation))))) return true;

  const { contents, source } = provenanceOf(request);
  if (contents && tools.every(({ provenance }) => provenance?.contents === contents))
    return !base_url || isAtAddress(tools, operations, request);
  // A file may have been overwritten with another API's document, so its path alone proves nothing.
  if (!source || !tools.every(({ provenance }) => provenance?.source === source)) return false;
  const servers = new Set(operations.flatMap(({ serverUrl }) => (serverUrl ? digestOf(serverUrl) : [])));
  const namesSameServer = !base_url && tools.some((tool) => servers.has(documentServerOf(tool)));
  return namesSameServer || isAtAddress(tools, operations, request);
}

/** Throws if the document may be of another API than the one that the toolkit holds, whose tools it would take over. */
export function checkSameApi(
  { slug, account }: Toolkit,
  present: ToolRecord[],
  operations: ApiOperation[],
  request: ImportRequest,
): void {
  const refusal = (why: string, otherwise: string, flags: string): PosternError =>
    new PosternError(
      "conflict",
      `Nothing was imported: the toolkit "${slug}" ${why}. If this is another API, give "toolkit" another name, ` +
        `and a "prefix" if tools' names clash. ${otherwise}. On a command line, give --toolkit NAME, or else give ${flags}.`,
    );
  const imported = present.filter(({ operation }) => operation);
  if (request.toolkit !== undefined) {
    const keys = new Set(operations.map(({ key }) => key));
    const sharesNothing = imported.length > 0 && !imported.some(({ operation }) => keys.has(String(operation)));
    if (!sharesNothing || request.base_url || isAtAddress(imported, operations, request)) return;
    throw refusal(
      "has none of this document's operations",
      "To replace its tools, give their address as the base URL",
      "--base-url",
    );
  }
  // Hand-made tools are left alone, but people's accounts at the toolkit would go to the new address too.
  const isSafe =
    imported.length > 0
      ? isSameApi(imported, operations, request)
      : account.credentials !== "per-user" || present.length === 0 || isAtAddress(present, operations, request);
  if (isSafe) return;
  throw refusal(
    "has this document's title, but may hold another API",
    `If it is the same API, name that toolkit, and give a base URL if it has moved`,
    `--toolkit ${slug}, and --base-url if it has moved`,
  );
}
