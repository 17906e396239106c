import { join } from "node:path";
import { freePort } from "@postern/testkit/ports";
import { programPath } from "../harness/checkout.js";
import { countAuditEvents, startPostern } from "../harness/postern.js";
import { installOnDemand, LOOPBACK, type RunningServer, startServer } from "../harness/processes.js";
import { type Era, MODERN } from "./eras.js";
import { API_TOKEN } from "./fixture-tools.js";
import { startIssuer } from "./issuer.js";
import type { Scenario, Stage } from "./scenarios.js";
import { fillToolkit } from "./toolkit.js";
import { preload } from "./usage.js";

export interface Launch {
  era: Era;
  /** The stdio upstream's command line, or else a URL or a function's module alone. */
  upstream: [string, ...string[]];
  transport: Stage["transport"];
  /** Node flags that make a CPU profile, when one is wanted. */
  profileFlags: string[];
}

export interface Gateway {
  server: RunningServer;
  origin: string;
  key?: string;
  /** A JWT with the same grants as the key. */
  token?: string;
  toolPrefix: string;
  /** How many events its audit log has had. */
  countAuditEvents?(): Promise<number>;
}

export interface Target {
  id: string;
  title: string;
  transports: Stage["transport"][];
  /** Eras in which it starts an upstream process for every request, and so gets few callers. */
  spawnsPerRequest?: Era[];
  /** A peer is another gateway, and a floor does the least that any must. */
  role: "ours" | "floor" | "peer";
  /** Whether it knows `API_TOKEN` as the upstream's credential, and so must take it out of results. */
  scrubs?: boolean;
  /** By default, it takes part in every scenario of its transports that needs no JWT. */
  takes?(scenario: Scenario): boolean;
  start(launch: Launch): Promise<Gateway>;
}

export function takesPart(target: Target, scenario: Scenario): boolean {
  return target.transports.includes(scenario.stage.transport) && (target.takes?.(scenario) ?? !scenario.withToken);
}

const PROBE = preload("usage-probe");

export const TARGETS: Target[] = [
  {
    id: "postern",
    title: "Postern",
    transports: ["stdio", "http", "api", "function"],
    role: "ours",
    takes: () => true,
    start: (launch) => startPosternGateway(launch, false),
  },
  {
    id: "postern-secret",
    title: "Postern, with a secret",
    transports: ["stdio", "http"],
    role: "ours",
    scrubs: true,
    takes: ({ id, large }) => large !== undefined || id === "read",
    start: (launch) => startPosternGateway(launch, true),
  },
  {
    id: "relay",
    title: "bare relay",
    transports: ["stdio", "http"],
    role: "floor",
    start: ({ upstream }) => startGateway("The bare relay", (port) => [programPath("bare-relay"), port, ...upstream]),
  },
  {
    id: "undici-relay",
    title: "bare undici relay",
    transports: ["api"],
    role: "floor",
    start: ({ upstream }) =>
      startGateway("The bare undici relay", (port) => [programPath("undici-relay"), port, ...upstream]),
  },
  {
    id: "supergateway",
    title: "supergateway 4.0.0",
    transports: ["stdio"],
    role: "peer",
    spawnsPerRequest: [MODERN],
    // It refuses a request of over 100 kB.
    takes: ({ large, withToken }) => large !== "arguments" && !withToken,
    async start({ upstream }) {
      const folder = await installOnDemand("supergateway", ["supergateway@4.0.0"]);
      const script = join(folder, "node_modules/supergateway/dist/index.js");
      const command = upstream.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
      const flags = ["--stateful", "--outputTransport=streamableHttp", "--logLevel=none", "--stdio", `exec ${command}`];
      return startGateway("supergateway", (port) => [preload("loopback-only"), script, ...flags, `--port=${port}`]);
    },
  },
  {
    id: "mcp-proxy",
    title: "mcp-proxy 6.11.8",
    transports: ["stdio", "http"],
    role: "peer",
    async start({ upstream }) {
      const sdk = ["@modelcontextprotocol/client@2.6.0", "@modelcontextprotocol/server@2.6.0"];
      const folder = await installOnDemand("mcp-proxy", ["mcp-proxy@6.11.8", ...sdk]);
      return startGateway("mcp-proxy", (port) => [programPath("mcp-proxy-json"), folder, port, ...upstream]);
    },
  },
  {
    id: "sdk-proxy",
    title: "SDK proxy",
    transports: ["http"],
    role: "peer",
    start: ({ upstream, era }) =>
      startGateway("The SDK proxy", (port) => [programPath("sdk-proxy"), port, ...upstream, era]),
  },
];

async function startGateway(name: string, argsFor: (port: string) => string[]): Promise<Gateway> {
  const port = await freePort();
  const args = [PROBE, ...argsFor(String(port))];
  const server = await startServer({ name, args, port, env: { NODE_ENV: "production" }, ipc: true });
  return { server, origin: `http://${LOOPBACK}:${port}`, toolPrefix: "" };
}

async function startPosternGateway(
  { upstream: [first, ...args], transport, profileFlags }: Launch,
  withSecret: boolean,
): Promise<Gateway> {
  const inToolkit = transport === "api" || transport === "function";
  const toolPrefix = inToolkit ? "" : "mcp__fixture__";
  const settings = transport === "http" ? { url: first } : { command: first, args };
  // JSON's strings and arrays of strings are TOML's too.
  const lines = Object.entries(settings).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  const secret =
    transport === "http" ? `headers.Authorization = "Bearer ${API_TOKEN}"` : `env.API_TOKEN = "${API_TOKEN}"`;
  if (withSecret) lines.push(`${secret}\n`);
  const { config, token } = await startIssuer(`${toolPrefix}*`);
  const server = await startPostern({
    config: inToolkit ? config : `${config}[tools.fixture]\n${lines.join("")}`,
    prepare: inToolkit ? (home) => fillToolkit(home, transport, first) : undefined,
    keyFlags: ["--scopes", "tools:call", "--tools", `${toolPrefix}*`],
    nodeFlags: [PROBE, ...profileFlags],
    ipc: true,
  });
  const { url: origin, key } = server;
  return { server, origin, key, token, toolPrefix, countAuditEvents: () => countAuditEvents(server) };
}
