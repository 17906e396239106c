import { setTimeout as sleep } from "node:timers/promises";
import { type RunningPostern, startPostern } from "../harness/postern.js";

const CONNECT_TIMEOUT_MS = 120_000;

/** The id of the gateway's one upstream. It is short, so that no name needs its hashed form. */
export const SERVER_ID = "real";

export interface Gateway extends RunningPostern {
  /** Makes a key that may use the whole upstream. */
  createKey(name: string): Promise<string>;
  /** Calls the REST API as an administrator. */
  rest<Reply>(method: string, path: string, body?: object): Promise<Reply>;
}

function toml(value: unknown): string {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return JSON.stringify(value);
  return `{ ${assignments(value).join(", ")} }`;
}

function assignments(table: object): string[] {
  return Object.entries(table).map(([key, value]) => `${key} = ${toml(value)}`);
}

/** Starts the built `postern` with one upstream, and waits until it is connected. `settings` are more lines of its table. */
export async function startGateway(upstream: object, settings: string[]): Promise<Gateway> {
  const config = [`[tools.${SERVER_ID}]`, ...assignments(upstream), ...settings].join("\n");
  const postern = await startPostern({ config, keyFlags: ["--scopes", "admin"] });

  async function rest<Reply>(method: string, path: string, body?: object): Promise<Reply> {
    const headers = { authorization: `Bearer ${postern.key}`, "content-type": "application/json" };
    const response = await fetch(postern.url + path, { method, headers, body: body ? JSON.stringify(body) : null });
    if (!response.ok) throw new Error(`${method} ${path} was answered ${response.status}: ${await response.text()}`);
    return (await response.json()) as Reply;
  }

  async function createKey(name: string): Promise<string> {
    const access = { name, scopes: ["tools:call"], tools: [`mcp__${SERVER_ID}__*`] };
    return (await rest<{ key: string }>("POST", "/api/v1/keys", access)).key;
  }

  const deadline = Date.now() + CONNECT_TIMEOUT_MS;
  for (;;) {
    const [server] = await rest<{ status: string }[]>("GET", "/api/mcp/servers");
    if (server?.status === "connected") return { ...postern, rest, createKey };
    if (server?.status !== "connecting" || Date.now() > deadline) {
      await postern.stop();
      throw new Error(`Postern did not connect to the server: ${JSON.stringify(server)}`);
    }
    await sleep(100);
  }
}
