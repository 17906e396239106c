import {
  type Caller,
  EMPTY_OBJECT,
  type Era,
  IDENTITY,
  Json,
  type JsonObject,
  Meta,
  MODERN_VERSION,
  withMeta,
} from "@postern/mcp-wire";

/** The gateway declares every client capability that it can relay, since a server may otherwise offer less. */
export const OUR_CAPABILITIES: Json<JsonObject> = Json.of({
  sampling: { tools: {} },
  roots: {},
  elicitation: { form: {}, url: {} },
});

const VERSION = Json.of(MODERN_VERSION);
const TASKS_EXTENSION = "io.modelcontextprotocol/tasks";

/** A caller's own capabilities, less tasks, whose methods the gateway does not relay. */
function relayable(capabilities: Json<JsonObject>): Json<JsonObject> {
  if (!capabilities.text.includes("tasks")) return capabilities;
  const extensions = capabilities.get("extensions") ?? EMPTY_OBJECT;
  return capabilities.with({ tasks: undefined, extensions: extensions.with({ [TASKS_EXTENSION]: undefined }) });
}

/** Params with the `_meta` that a server of that era needs. The progress token is the request's id, which is unique. */
export function withEnvelope(
  params: Json<JsonObject>,
  era: Era,
  id: number,
  caller: Caller | undefined,
): Json<JsonObject> {
  const meta = params.get("_meta");
  const progressToken = meta?.get("progressToken") && id;
  if (era === "modern") {
    return withMeta(params, {
      progressToken,
      [Meta.version]: VERSION,
      [Meta.clientInfo]: meta?.get(Meta.clientInfo) ?? IDENTITY,
      [Meta.capabilities]: caller ? relayable(caller.capabilities) : OUR_CAPABILITIES,
      // A 2025 client that has set no level gets logs all the same.
      [Meta.logLevel]: caller?.logLevel ?? (caller?.era === "legacy" ? "info" : undefined),
    });
  }
  if (!meta) return params;
  return withMeta(params, {
    progressToken,
    [Meta.version]: undefined,
    [Meta.clientInfo]: undefined,
    [Meta.capabilities]: undefined,
    [Meta.logLevel]: undefined,
  });
}
