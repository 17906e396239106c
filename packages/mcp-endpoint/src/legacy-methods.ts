import { SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/server";
import { Cancellation } from "@postern/core";
import {
  EMPTY_OBJECT,
  IDENTITY,
  Json,
  type JsonObject,
  LEGACY_VERSION,
  type LogLevel,
  replyIn,
} from "@postern/mcp-wire";
import { answerForFailure, answerWith, type Inbound, methodNotFound } from "./answers.js";
import type { EndpointOptions } from "./catalogue.js";
import type { Exchange } from "./exchange.js";
import { LegacyCaller } from "./legacy-caller.js";
import { answerList, checkParams, greeting, isRelayed, relayedParams } from "./methods.js";
import type { Answer, Outlet } from "./outlet.js";
import type { Running, Session } from "./session.js";

export function isRequest(message: Json): boolean {
  return message.get("method") !== undefined && message.get("id") !== undefined;
}

/** Takes a notification, or the answer to a question. */
export function takeMessage(session: Session, message: Json): void {
  const reply = replyIn(message);
  if (reply) {
    if (!session.answered(message.get("id")?.text ?? "", reply)) session.shared?.tell({ answer: message.text });
  } else if (message.get("method")?.value === "notifications/cancelled") {
    const id = message.get("params")?.get("requestId")?.text ?? "";
    if (!session.cancel(id)) session.shared?.tell({ cancel: id });
  }
}

export async function initialize(options: EndpointOptions, session: Session, request: Inbound): Promise<Answer> {
  checkParams("initialize", request.params);
  const wanted = String(request.params.value.protocolVersion);
  // A copy, for a piece of the request would keep all of it in memory for the life of the session.
  session.capabilities = Json.of(request.params.value.capabilities);
  const result = Json.of<JsonObject>({
    protocolVersion: SUPPORTED_PROTOCOL_VERSIONS.includes(wanted) ? wanted : LEGACY_VERSION,
    serverInfo: IDENTITY,
    ...(await greeting(options, session.principal, request.params)),
  });
  return answerWith(request, { result });
}

/** Serves one request of a 2025 client, whichever transport brought it. */
export async function serveLegacy(
  options: EndpointOptions,
  session: Session,
  request: Inbound,
  exchange: Exchange,
  outlet: Outlet,
): Promise<void> {
  const running: Running = { id: request.id, cancellation: new Cancellation(), withdrawn: false };
  session.running.add(running);
  let answer: Answer;
  try {
    const { method } = request;
    if (isRelayed(method)) {
      exchange.account?.unread.checkRoom(session.principal);
      const params = relayedParams(method, request.params, exchange);
      answer = answerWith(
        request,
        await options.catalogue.request(
          method,
          params,
          new LegacyCaller(session, params, running.cancellation, outlet),
        ),
      );
    } else
      answer = await (answerList(options.catalogue, session.principal, request) ??
        answerOwn(options, session, request));
  } catch (thrown) {
    answer = answerForFailure(request, thrown, options.logger);
  }
  session.running.delete(running);
  session.usedAt = performance.now();
  outlet.finish(running.withdrawn ? undefined : answer);
}

async function answerOwn(options: EndpointOptions, session: Session, request: Inbound): Promise<Answer> {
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
    await session.watches[adds ? "add" : "remove"](uri);
    await session.shared?.update(({ watched }) => ({
      watched: watched.filter((each) => each !== uri).concat(adds ? uri : []),
    }));
  } else if (method !== "ping") return methodNotFound(request);
  return answerWith(request, { result: EMPTY_OBJECT });
}
