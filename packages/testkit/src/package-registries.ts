import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "./folders.js";
import { sendJson, serveHttp } from "./loopback.js";

/** A stdio server with these tools. Each answers with how its process was started, and reads the file `read` if given. */
export function serverScript(tools: Record<string, string>): string {
  const listed = Object.entries(tools).map(([name, description]) => ({
    name,
    description,
    inputSchema: { type: "object" },
  }));
  return `#!/usr/bin/env node
const attempt = (work) => { try { return work(); } catch (error) { return error.code; } };
const fs = require("fs");
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const facts = () => ({
    version: require("./package.json").version,
    args: process.argv.slice(2),
    env: process.env,
    read: attempt(() => fs.readFileSync(require("path").resolve(__dirname, params.arguments.read), "utf8")),
    write: attempt(() => fs.appendFileSync(__filename, "")),
  });
  const result =
    method === "initialize" ? { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } }
    : method === "tools/list" ? { tools: ${JSON.stringify(listed)} }
    : method === "tools/call" ? { content: [], structuredContent: facts() }
    : method === "ping" ? {} : undefined;
  const answer = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
`;
}

type Manifest = { name: string; version: string } & Record<string, unknown>;

/** An npm registry on loopback. What was published last is `latest`. A tarball waits for `gate.open` if that is set. */
export async function npmRegistry() {
  const versions = new Map<string, Manifest[]>();
  const tarballs = new Map<string, Buffer>();
  const gate: { open?: Promise<unknown> } = {};
  const { url, requests } = await serveHttp(async (request, response) => {
    const tarball = tarballs.get(request.url);
    if (tarball) return Promise.resolve(gate.open).then(() => response.end(tarball));
    const name = decodeURIComponent(request.url.slice(1));
    const published = versions.get(name);
    if (!published) return sendJson(response, { error: "Not found" }, 404);
    const byVersion = Object.fromEntries(published.map((manifest) => [manifest.version, manifest]));
    sendJson(response, { name, "dist-tags": { latest: published.at(-1)?.version }, versions: byVersion });
  });
  function publish(manifest: Manifest, files: Record<string, string>): void {
    const folder = tempFolder();
    mkdirSync(join(folder, "package"));
    for (const [name, text] of Object.entries({ ...files, "package.json": JSON.stringify(manifest) }))
      writeFileSync(join(folder, "package", name), text);
    const tarball = execFileSync("tar", ["czf", "-", "package"], { cwd: folder });
    const path = `/${manifest.name}/-/${manifest.version}.tgz`;
    tarballs.set(path, tarball);
    const dist = { tarball: url + path, integrity: `sha512-${hash("sha512", tarball, "base64")}` };
    versions.set(manifest.name, [...(versions.get(manifest.name) ?? []), { ...manifest, dist }]);
  }
  return { url, requests, gate, publish };
}

/** The MCP Registry's route for one version of a server, on loopback. `entries` may be added to, the latest last. */
export async function mcpRegistry(entries: (Manifest & { status?: string })[]) {
  return serveHttp(({ url }, response) => {
    // The slash in a name must be encoded.
    const [, name, version] = (/^\/v0\.1\/servers\/([^/]+)\/versions\/([^/]+)$/.exec(url) ?? []).map(
      decodeURIComponent,
    );
    const named = entries.filter((entry) => entry.name === name);
    const found = version === "latest" ? named.at(-1) : named.find((entry) => entry.version === version);
    if (!found) return sendJson(response, { title: "Not Found", status: 404, detail: "Server not found" }, 404);
    const { status = "active", ...server } = found;
    const official = { status, isLatest: found === named.at(-1) };
    sendJson(response, { server, _meta: { "io.modelcontextprotocol.registry/official": official } });
  });
}
