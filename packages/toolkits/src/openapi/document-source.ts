import { randomUUID } from "node:crypto";
import { readFile, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import { messageOf, PosternError } from "@postern/core";
import { outboundFetch } from "@postern/core/network";
import { basicAuthOf } from "@postern/mcp-wire";
import type { ImportRequest } from "./import-fields.js";
import { type DocumentSource, MAX_DOCUMENT_BYTES, resolveReferences } from "./references.js";

/** A document, with the files that it refers to. */
export type DocumentInput = Pick<ImportRequest, "file" | "file_name" | "files" | "source">;

const FETCH_TIMEOUT_MS = 120_000;
const MAX_REDIRECTS = 5;
const OUTSIDE = "it is outside the document's folder";
const TOO_LARGE = "it is larger than 32 MiB";
const HIDDEN = /(?:^|[\\/])\.[^.\\/]/;
const REFERS_TO_FILE = /\$ref["']?\s*:\s*(?!\s|["']?#)/;

export const isDocumentUrl = (file: string): boolean => /^\s*https?:\/\/\S+\s*$/i.test(file);
const decode = (bytes: Uint8Array): string => new TextDecoder("utf-8", { fatal: true }).decode(bytes);

/** A folder, whose files `read` is asked for by their relative paths. */
function folderSource(name: string, text: string, read: (path: string) => string | Promise<string>): DocumentSource {
  // No reference can name this folder, so one that leaves it stays outside.
  const folder = `file:///${randomUUID()}/`;
  const pathOf = (url: URL): string => decodeURIComponent(url.href.slice(folder.length));
  return {
    url: new URL(encodeURIComponent(name), folder),
    async read(url) {
      if (!url.href.startsWith(folder)) throw new Error(OUTSIDE);
      return pathOf(url) === name ? text : read(pathOf(url));
    },
  };
}

function unreachable(url: URL, error: unknown): PosternError {
  return new PosternError("unavailable", `${url.origin} can't be reached: ${messageOf(Object(error).cause ?? error)}`);
}

async function bodyOf({ body }: Response, url: URL): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of body ?? []) {
      size += chunk.length;
      if (size > MAX_DOCUMENT_BYTES) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw unreachable(url, error);
  }
  if (size > MAX_DOCUMENT_BYTES) throw new Error(TOO_LARGE);
  return decode(Buffer.concat(chunks));
}

/** Fetches from the document's origin alone, so a password in its URL goes nowhere else. */
function originSource(given: URL): DocumentSource {
  const headers = { accept: "application/json, application/yaml, */*;q=0.8", ...basicAuthOf(given) };
  const signal = AbortSignal.timeout(FETCH_TIMEOUT_MS);
  const source: DocumentSource = {
    url: new URL(given.origin + given.pathname + given.search),
    async read(first) {
      if (first.origin !== given.origin) throw new Error("it is outside the document's origin");
      for (let url = first, redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
        const response = await outboundFetch(url, { headers, signal }).catch((error: Error) => {
          throw unreachable(url, error);
        });
        if (response.ok) {
          // References are relative to where the document was found.
          if (first.href === source.url.href) source.url = url;
          return bodyOf(response, url);
        }
        await response.body?.cancel();
        const location = response.status < 400 && response.headers.get("location");
        const answer = `${url.origin} answered HTTP ${response.status}`;
        if (response.status >= 500 || response.status === 429) throw new PosternError("unavailable", answer);
        if (!location) throw new Error(answer);
        url = new URL(location, url);
        if (url.origin !== given.origin)
          throw new Error(`it redirects to another origin, which is not followed: ${url.origin}${url.pathname}`);
      }
      throw new Error("it redirects without end");
    },
  };
  return source;
}

/** The gateway never reads a document from its own disk: the files come with the request, or from a URL. */
export function sourceOf({ file, file_name = "", files = {} }: DocumentInput): DocumentSource {
  if (!isDocumentUrl(file)) {
    return folderSource(file_name, file, (path) => {
      if (Object.hasOwn(files, path)) return files[path] as string;
      throw new Error(`${path} is not among the files that came with the document`);
    });
  }
  if (URL.canParse(file)) return originSource(new URL(file));
  throw new PosternError("invalid_input", "The document's URL is not valid.");
}

async function readWithin(folder: string, path: string): Promise<string> {
  const real = await realpath(join(folder, path));
  if (!real.startsWith(join(folder, sep))) throw new Error(OUTSIDE);
  // A document that was saved in a home folder has .ssh and the like beside it.
  if (HIDDEN.test(real.slice(folder.length))) throw new Error("it is hidden, or in a hidden folder");
  const stats = await stat(real);
  if (!stats.isFile() || stats.size > MAX_DOCUMENT_BYTES) throw new Error(stats.isFile() ? TOO_LARGE : "it is no file");
  return decode(await readFile(real));
}

/**
 * Reads a document from disk, with the files in or under its folder that it refers to. Give `text` if the document has
 * been read already. `onUnread` is told of each file that is left out.
 */
export async function documentAt(
  path: string,
  { text, onUnread }: { text?: string; onUnread?(message: string): void } = {},
): Promise<DocumentInput> {
  const file = text ?? decode(await readFile(path));
  // A pipe has no real path, and no folder.
  const real = await realpath(path).catch(() => undefined);
  if (!real) return { file };
  if (!REFERS_TO_FILE.test(file)) return { file, source: real };
  const files = new Map<string, string>();
  const read = async (relative: string): Promise<string> => {
    const contents = await readWithin(dirname(real), relative).catch((error) => {
      onUnread?.(`${relative} is left out: ${error.code === "ENOENT" ? "there is no such file" : messageOf(error)}`);
      throw error;
    });
    files.set(relative, contents);
    return contents;
  };
  await resolveReferences(folderSource(basename(real), file, read));
  return { file, source: real, file_name: basename(real), files: Object.fromEntries(files) };
}
