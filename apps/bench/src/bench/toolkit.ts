import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { PosternHome } from "../harness/postern.js";
import { API_TOKEN, READING_TOOL } from "./fixture-tools.js";

/** Registers the reading tool in a toolkit, backed by the API at a URL or by the function in a module. */
export async function fillToolkit(home: PosternHome, kind: "api" | "function", backend: string): Promise<void> {
  const backing = await (kind === "api" ? addCredential(home, backend) : addFunction(home, backend));
  const fields = ["--effects", "read", "--input-schema", JSON.stringify(READING_TOOL.inputSchema), ...backing];
  await home.cli("toolkits", "create", "fixture");
  await home.cli("tools", "register", READING_TOOL.name, "--toolkit", "fixture", ...fields);
}

async function addCredential({ folder, cli }: PosternHome, url: string): Promise<string[]> {
  const file = join(folder, "token");
  await writeFile(file, API_TOKEN, { mode: 0o600 });
  await cli("credentials", "create", "api", "--type", "bearer", "--host", new URL(url).host, "--value-file", file);
  return ["--function", url, "--credential", "api"];
}

async function addFunction({ folder }: PosternHome, module: string): Promise<string[]> {
  await mkdir(join(folder, "functions"), { recursive: true });
  await writeFile(join(folder, "functions/search.mjs"), `export { default } from "${pathToFileURL(module)}";\n`);
  return ["--function", "search"];
}
