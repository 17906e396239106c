import { SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/server";
import {
  EMPTY_OBJECT,
  IDENTITY,
  Json,
  type JsonObject,
  LEGACY_VERSION,
  type LogLevel,
  replyIn,
} from "@postern/mcp-wire";
import type { Exchange } from "../http/exchange.js";
import type { ResponseWriter, RpcResponse } from "../http/response-writer.js";
import { audited, checkParams, handshakeFields, isRelayed, relayedParams, serveList } from "../methods.js";
import type { EndpointSettings } from "../options.js";
import { failureResponse, methodNotFound, type RpcRequest, replyResponse } from "../responses.js";
import { LegacyCaller } from "./legacy-caller.js";
import { requestKey } from "./request-tracker.js";
import type { Session } from "./session.js";

export function isRequest(message: Json): boolean {
  return message.get("method") !== undefined && message.get("id") !== undefined;
}

/** Takes a notification, or the client's reply to a request of ours. */
export async function receiveMessage(session: Session, message: Json): Promise<void> {
  const reply = replyIn(message);
  if (reply) {
    if (!session.answered(message.get("id")?.text ?? "", reply)) session.shared?.broadcast({ answer: message.text });
  } else if (message.get("method")?.value === "notifications/cancelled") {
    await session.cancel(message.get("params")?.get("requestId")?.text ?? "");
  }
}

export async function initialize(
  options: EndpointSettings,
  session: Session,
  request: RpcRequest,
): Promise<RpcResponse> {
  checkParams("initialize", request.params);
  const wanted = String(request.params.value.protocolVersion);
  // A copy, since a slice of the request would keep all of it in memory for the life of the session.
  session.capabilities = Json.of(request.params.value.capabilities);
  const result = Json.of<JsonObject>({
    protocolVersion: SUPPORTED_PROTOCOL_VERSIONS.includes(wanted) ? wanted : LEGACY_VERSION,
    serverInfo: IDENTITY,
    ...(await handshakeFields(options, session.principal, request.params)),
  });
  return replyResponse(request, { result });
}

/** Serves one request of a 2025 client, whichever transport brought it. */
export async function serveLegacy(
  options: EndpointSettings,
  session: Session,
  request: RpcRequest,
  exchange: Exchange,
  writer: ResponseWriter,
): Promise<void> {
  const key = requestKey(request.id);
  const running = session.requests.start(key);
  if (!running) {
    await session.shared?.forgetCancel(key);
    return writer.finish();
  }
  let response: RpcResponse;
  try {
    const { method } = request;
    if (isRelayed(method)) {
      const params = relayedParams(method, request.params, exchange);
      exchange.account?.unread.checkRoom(session.principal, () => audited(method, params));
      const caller = new LegacyCaller(session, params, running.cancellation, writer);
      caller.requestId = request.id;
      caller.protocolVersion = exchange.header("mcp-protocol-version");
      response = replyResponse(request, await options.catalogue.request(method, params, caller));
    } else
      response = await (serveList(options.catalogue, session.principal, request) ??
        serveSessionMethod(options, session, request));
  } catch (thrown) {
    response = failureResponse(request, thrown, options.logger);
  }
  session.requests.finish(running);
  session.usedAt = performance.now();
  writer.finish(running.cancelledByClient ? undefined : response);
}

async function serveSessionMethod(
  options: EndpointSettings,
  session: Session,
  request: RpcRequest,
): Promise<RpcResponse> {
  const { method, params } = request;
  if (method === "initialize") return initialize(options, session, request);
  if (method === "logging/setLevel") {
    checkParams(method, params);
    const logLevel = params.value.level as LogLevel;
    session.logLevel = logLevel;
    await session.shared?.update(() => ({ logLevel }));
  } else if (method === "resources/subscribe" || method === "resources/unsubscribe") {
    checkParams(method, params);
    const [uri, adds] = [String(params.value.uri), method === "resources/subscribe"];
    await session.subscriptions[adds ? "add" : "remove"](uri);
    await session.shared?.update(({ watched }) => ({
      watched: watched.filter((each) => each !== uri).concat(adds ? uri : []),
    }));
  } else if (method !== "ping") return methodNotFound(request);
  return replyResponse(request, { result: EMPTY_OBJECT });
}
