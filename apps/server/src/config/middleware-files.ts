import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf, PosternError } from "@postern/core";
import { defineMiddleware, type Middleware } from "@postern/tool-registry";

async function loadFile(file: string, name: string): Promise<Middleware> {
  // Node caches a module by its URL, so an edited file needs a new one. An unchanged file keeps its state.
  const url = `${pathToFileURL(file)}?${hash("sha256", await readFile(file))}`;
  const { default: exported } = await import(url);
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
      const why =
        Object(cause).path === file && Object(cause).code === "ENOENT" ? "there is no such file" : messageOf(cause);
      throw new PosternError("invalid_config", `The middleware ${file} can't be loaded: ${why}`, { cause });
    }
  }
  return loaded;
}
