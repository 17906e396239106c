import { ERAS, type Era, LEGACY } from "./eras.js";
import { catalogueLists, largeArguments, largeResults, type Script, smallCalls, versionCalls } from "./exchanges.js";
import { READING_TOOL, WRITING_TOOL } from "./fixture-tools.js";

/** An upstream and the gateways in front of it. Scenarios of one stage share those processes and take turns. */
export interface Stage {
  id: string;
  /** What is behind the gateways: an MCP server over that transport, a plain HTTP API, or a function. */
  transport: "stdio" | "http" | "api" | "function";
  fixtureFlags: string[];
  /** The eras of its clients, unless `--era` chooses. */
  eras: readonly Era[];
}

export interface Scenario {
  id: string;
  title: string;
  stage: Stage;
  callers: number;
  script: Script;
  /** Calls with a JWT in place of a key, at the gateways that take one. */
  withToken?: boolean;
  /** What is 1 MB in it. */
  large?: "result" | "arguments";
}

const stageOf = (
  id: string,
  transport: Stage["transport"],
  eras: readonly Era[],
  ...fixtureFlags: string[]
): Stage => ({ id, transport, eras, fixtureFlags });

const small = stageOf("small", "stdio", ERAS);
const http = stageOf("http", "http", [LEGACY]);
const list = stageOf("list", "stdio", [LEGACY], "--catalogue");
const api = stageOf("api", "api", [LEGACY]);
const local = stageOf("function", "function", [LEGACY]);

const reads = smallCalls(READING_TOOL);
const mails = smallCalls(WRITING_TOOL, "reported by ada@example.com, see https://example.com/tickets?page=2");

const LARGE: Pick<Scenario, "id" | "title" | "script" | "large">[] = [
  { id: "log", title: "A build log", script: largeResults("log") },
  { id: "escapes", title: "Text dense with escapes", script: largeResults("escapes") },
  { id: "json-text", title: "JSON in text", script: largeResults("json-text") },
  { id: "rows", title: "Rows, as text and structured", script: largeResults("rows") },
  { id: "base64", title: "An image in base64", script: largeResults("base64") },
  { id: "non-ascii", title: "Non-ASCII text", script: largeResults("non-ascii") },
  { id: "leak", title: "A log that has the secret", script: largeResults("leak") },
  {
    id: "file-arguments",
    title: "A file in the arguments",
    script: largeArguments("file-arguments"),
    large: "arguments",
  },
  { id: "row-arguments", title: "Rows in the arguments", script: largeArguments("row-arguments"), large: "arguments" },
];

function largeOver(stage: Stage, idPrefix: string): Scenario[] {
  return LARGE.map((shape) => ({ large: "result", ...shape, id: idPrefix + shape.id, stage, callers: 4 }));
}

export const SCENARIOS: Scenario[] = [
  { id: "read", title: "Small read", stage: small, callers: 32, script: reads },
  { id: "jwt", title: "Small read, with a JWT", stage: small, callers: 32, script: reads, withToken: true },
  { id: "write", title: "Small write", stage: small, callers: 32, script: smallCalls(WRITING_TOOL) },
  { id: "mail", title: "Small write, with an address", stage: small, callers: 32, script: mails },
  { id: "latency", title: "Small read, one caller", stage: small, callers: 1, script: reads },
  { id: "list", title: "List of 1,000 tools", stage: list, callers: 4, script: catalogueLists },
  { id: "http", title: "Small read, HTTP upstream", stage: http, callers: 32, script: reads },
  { id: "toolkit", title: "Small read, HTTP toolkit tool", stage: api, callers: 32, script: reads },
  { id: "function", title: "Warm function, one caller", stage: local, callers: 1, script: reads },
  { id: "in-process", title: "In-process tool, one caller", stage: local, callers: 1, script: versionCalls },
  ...largeOver(stageOf("large", "stdio", [LEGACY]), ""),
  ...largeOver(stageOf("http-large", "http", [LEGACY], "--events"), "http-"),
];
