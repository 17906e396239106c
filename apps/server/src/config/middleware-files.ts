import { execFile } from "node:child_process";
import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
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

const cannotLoad = (file: string, why: string): string => `The middleware ${file} can't be loaded: ${why}`;

/** Finds a missing file or a syntax error without running the file. A failed `import` would not give the line. */
async function faultIn(file: string): Promise<string | undefined> {
  if (!existsSync(file)) return cannotLoad(file, "there is no such file");
  const { stderr } = await promisify(execFile)(process.execPath, ["--check", file]).catch((failed) => failed);
  const [, line, message] = /\.mjs:(\d+)$.*?^SyntaxError: ([^\n]*)/ms.exec(stderr) ?? [];
  return message && cannotLoad(file, `line ${line}: ${message}`);
}

/** For each name, what would stop its file from loading, as far as that can be told without running it. */
export function faultsInMiddleware(folder: string, names: readonly string[]): Promise<(string | undefined)[]> {
  return Promise.all(names.map((name) => faultIn(join(folder, `${name}.mjs`))));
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
      throw new PosternError("invalid_config", (await faultIn(file)) ?? cannotLoad(file, messageOf(cause)), { cause });
    }
  }
  return loaded;
}
