import { catalogueLists, largeCalls, type Script, smallCalls, versionCalls } from "./exchanges.js";
import { READING_TOOL, WRITING_TOOL } from "./fixture-tools.js";

/** An upstream and the gateways in front of it. Scenarios of one stage share those processes and take turns. */
export interface Stage {
  id: string;
  /** What is behind the gateways: an MCP server over that transport, a plain HTTP API, or a function. */
  transport: "stdio" | "http" | "api" | "function";
  fixtureFlags: string[];
  /** Enough calls for the JIT to settle. */
  warmUpCalls: number;
}

export interface Scenario {
  id: string;
  title: string;
  stage: Stage;
  callers: number;
  script: Script;
  /** Calls with a JWT in place of a key, at the gateways that take one. */
  withToken?: boolean;
}

const small: Stage = { id: "small", transport: "stdio", fixtureFlags: [], warmUpCalls: 15_000 };
const list: Stage = { id: "list", transport: "stdio", fixtureFlags: ["--catalogue"], warmUpCalls: 100 };
const large: Stage = { id: "large", transport: "stdio", fixtureFlags: [], warmUpCalls: 100 };
const http: Stage = { id: "http", transport: "http", fixtureFlags: [], warmUpCalls: 15_000 };
const api: Stage = { id: "api", transport: "api", fixtureFlags: [], warmUpCalls: 15_000 };
const local: Stage = { id: "function", transport: "function", fixtureFlags: [], warmUpCalls: 15_000 };

const reads = smallCalls(READING_TOOL);

export const SCENARIOS: Scenario[] = [
  { id: "read", title: "Small read", stage: small, callers: 32, script: reads },
  { id: "jwt", title: "Small read, with a JWT", stage: small, callers: 32, script: reads, withToken: true },
  { id: "write", title: "Small write", stage: small, callers: 32, script: smallCalls(WRITING_TOOL) },
  { id: "latency", title: "Small read, one caller", stage: small, callers: 1, script: reads },
  { id: "list", title: "List of 1,000 tools", stage: list, callers: 4, script: catalogueLists },
  { id: "large", title: "1 MB result", stage: large, callers: 4, script: largeCalls },
  { id: "http", title: "Small read, HTTP upstream", stage: http, callers: 32, script: reads },
  { id: "toolkit", title: "Small read, HTTP toolkit tool", stage: api, callers: 32, script: reads },
  { id: "function", title: "Warm function, one caller", stage: local, callers: 1, script: reads },
  { id: "in-process", title: "In-process tool, one caller", stage: local, callers: 1, script: versionCalls },
];
