import { type Cancellation, messageOf, PosternError, parseInput, timeoutSignal } from "@postern/core";
import { outboundFetch } from "@postern/core/network";
import { z } from "zod";
import { type ServerJson, serverJson } from "./server-json.js";

const LOOKUP_TIMEOUT_MS = 30_000;
const MAX_ENTRY_BYTES = 1024 * 1024;
const OFFICIAL = "io.modelcontextprotocol.registry/official";

const serverResponse = z.object({
  server: serverJson,
  _meta: z.object({ [OFFICIAL]: z.object({ status: z.string().optional() }).optional() }).optional(),
});

export interface RegistryName {
  name: string;
  version: string;
}

/** Reads `NAMESPACE/NAME` or `NAMESPACE/NAME@VERSION`. */
export function parseRegistryName(text: string): RegistryName | undefined {
  const [, name, version = "latest"] = /^([a-z0-9][a-z0-9.-]*\/[\w.-]+)(?:@(\w[^\s/]*))?$/i.exec(text) ?? [];
  return name ? { name, version } : undefined;
}

function jsonIn(text: string, subject: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new PosternError("invalid_input", `${subject} is not JSON: ${messageOf(error)}`);
  }
}

export function readServerJson(text: string): ServerJson {
  return parseInput(serverJson, jsonIn(text, "The server.json"), "Invalid server.json");
}

async function boundedText({ body }: Response): Promise<string> {
  const pieces: Uint8Array[] = [];
  let size = 0;
  for await (const piece of body ?? []) {
    size += piece.length;
    if (size > MAX_ENTRY_BYTES) throw new Error("its answer is over 1 MiB");
    pieces.push(piece);
  }
  return Buffer.concat(pieces).toString();
}

/** One version of a server, from a registry that has the MCP Registry's API. */
export async function fetchEntry(
  registryUrl: string,
  { name, version }: RegistryName,
  cancellation: Cancellation,
  warnings: string[],
): Promise<ServerJson> {
  const url = new URL(registryUrl);
  const base = url.pathname.replace(/(?:\/v0(?:\.1)?)?\/*$/, "");
  url.pathname = `${base}/v0.1/servers/${encodeURIComponent(name)}/versions/${encodeURIComponent(version)}`;
  const registry = `The MCP Registry at ${url.origin} (install.registry_url)`;
  const signal = AbortSignal.any([cancellation.signal, timeoutSignal(LOOKUP_TIMEOUT_MS)]);
  const [status, text] = await outboundFetch(url, { headers: { accept: "application/json" }, signal })
    .then(async (response) => [response.status, await boundedText(response)] as const)
    .catch((error: Error) => {
      throw new PosternError("unavailable", `${registry} can't be read: ${messageOf(error.cause ?? error)}`);
    });
  const subject = version === "latest" ? `"${name}"` : `version ${version} of "${name}"`;
  if (status === 404)
    throw new PosternError("not_found", `${registry} does not have ${subject}. An npm scope begins with @.`);
  if (status !== 200) throw new PosternError("unavailable", `${registry} answered HTTP ${status}.`);
  const entry = `The MCP Registry's entry for ${subject}`;
  const { server, _meta } = parseInput(serverResponse, jsonIn(text, entry), `${entry} is invalid`);
  const state = _meta?.[OFFICIAL]?.status;
  if (state === "deleted") throw new PosternError("not_found", `${entry} has been deleted, as spam and malware are.`);
  if (state === "deprecated") warnings.push(`${entry} is deprecated.`);
  return server;
}
