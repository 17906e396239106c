import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf, PosternError, settlesWithin } from "@postern/core";
import { defineMiddleware, type Middleware } from "@postern/tool-registry";

const LOAD_TIMEOUT_MS = 30_000;

/** By file, how often it has failed to load. Node caches a failed import too, so the next try needs a new URL. */
const failures = new Map<string, number>();

async function loadFile(file: string, name: string): Promise<Middleware> {
  // Node caches a module by its URL, so an edited file needs a new one. An unchanged file keeps its state.
  const url = `${pathToFileURL(file)}?${hash("sha256", await readFile(file))}-${failures.get(file) ?? 0}`;
  const importing = import(url);
  if (!(await settlesWithin(importing, LOAD_TIMEOUT_MS)))
    throw new Error(`its top-level code did not finish within ${LOAD_TIMEOUT_MS / 1000} s`);
  const { default: exported } = await importing;
  if (typeof exported !== "object" || exported === null)
    throw new Error("its default export must be an object, such as: export default { before(call) {} }");
  defineMiddleware(exported);
  // The hooks stay bound to their object, which may be an instance of a class.
  const { tools, before, after }: Middleware = exported;
  return { name: exported.name ?? name, tools, before: before?.bind(exported), after: after?.bind(exported) };
}

/** Imports `NAME.mjs` from the folder for each name. Throws for any file that is missing, broken or malformed. */
export async function loadMiddleware(folder: string, names: readonly string[]): Promise<Middleware[]> {
  const loaded: Middleware[] = [];
  for (const name of names) {
    const file = join(folder, `${name}.mjs`);
    try {
      loaded.push(await loadFile(file, name));
    } catch (cause) {
      failures.set(file, (failures.get(file) ?? 0) + 1);
      const why =
        Object(cause).path === file && Object(cause).code === "ENOENT" ? "there is no such file" : messageOf(cause);
      throw new PosternError("invalid_config", `The middleware ${file} can't be loaded: ${why}`, { cause });
    }
  }
  return loaded;
}
