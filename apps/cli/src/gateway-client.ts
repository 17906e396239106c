import { existsSync, readFileSync } from "node:fs";
import { type IncomingMessage, request as socketRequest } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { urlToHttpOptions } from "node:url";
import { type ErrorCode, messageOf, type Operation, PosternError } from "@postern/core";
import { isProxied, proxyAgentFor } from "@postern/core/network";
import { Json, type JsonObject } from "@postern/mcp-wire";
import { homeAt, type OperationName, operationNamed } from "@postern/server/operations";
import { CLI_USER_AGENT, requestFor } from "@postern/server/rest-request";
import { createParser, type EventSourceMessage } from "eventsource-parser";

interface Outgoing {
  method: string;
  path: string;
  body: string | undefined;
  /** If set, an event stream is requested. Called in turn for each event but the final result or error. */
  onEvent?: ((event: Json) => Promise<void>) | undefined;
}

interface Incoming {
  status: number;
  body: string;
}

const DISCOVERY_TIMEOUT_MS = 3000;
const EVENTS = "text/event-stream";
const JSON_TYPE = { "content-type": "application/json" };

function outgoingFor({ http }: Operation, input: JsonObject): Outgoing {
  const { method, path, body } = requestFor(http, input, (message) => new PosternError("invalid_input", message));
  return { method, path, body: body && Json.of(body).text };
}

export function keyFromEnvironment(): string {
  const key = process.env.POSTERN_KEY?.trim();
  if (key && /^[!-~]+$/.test(key)) return key;
  throw new PosternError("unauthenticated", "Set POSTERN_KEY to a key of that gateway.");
}

/** A gateway's base URL. The URL of its MCP endpoint is accepted too. */
function baseUrl(url: string): string {
  if (/^https?:\/\/./i.test(url)) return url.replace(/(?:\/mcp)?\/*$/, "");
  throw new PosternError("invalid_input", `--url must begin with http:// or https://, but is "${url}".`);
}

async function send(
  open: typeof socketRequest,
  target: object,
  { method, body, onEvent }: Outgoing,
  headers?: object,
): Promise<Incoming> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    open(
      { agent: false, ...target, method, headers: { ...JSON_TYPE, ...(onEvent && { accept: EVENTS }), ...headers } },
      resolve,
    )
      .on("error", reject)
      .end(body);
  });
  if (onEvent && response.headers["content-type"] === EVENTS) return readEvents(response.setEncoding("utf8"), onEvent);
  return { status: response.statusCode ?? 0, body: await text(response) };
}

async function readEvents(pieces: AsyncIterable<string>, onEvent: (event: Json) => Promise<void>): Promise<Incoming> {
  const events: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (event) => events.push(event) });
  for await (const piece of pieces) {
    parser.feed(piece);
    for (const { event, data } of events.splice(0)) {
      if (event === "result" || event === "error") return { status: event === "result" ? 200 : 500, body: data };
      await onEvent(Json.trusted(data));
    }
  }
  throw new Error("its stream ended early");
}

function noAnswer(from: string, { method }: Outgoing, error: unknown): PosternError {
  const { code } = error as NodeJS.ErrnoException;
  const lost = method !== "GET" && (code === "ECONNRESET" || code === "outcome_unknown");
  const caution = lost ? ". The request may have taken effect: check before you repeat it." : "";
  return new PosternError(
    lost ? "outcome_unknown" : "unavailable",
    `No answer from ${from}: ${messageOf(error)}${caution}`,
  );
}

async function sendRemote(
  url: string,
  outgoing: Outgoing,
  headers: object = { authorization: `Bearer ${keyFromEnvironment()}`, "user-agent": CLI_USER_AGENT },
  signal?: AbortSignal,
): Promise<Incoming> {
  const target = baseUrl(url) + outgoing.path;
  const { request } = await (/^https/i.test(url) ? import("node:https") : import("node:http"));
  try {
    const address = new URL(target);
    const agent = isProxied(address) && (await proxyAgentFor(address));
    return await send(request, { ...urlToHttpOptions(address), agent, signal }, outgoing, headers);
  } catch (error) {
    throw noAnswer(url, outgoing, error);
  }
}

/** A gateway writes its token before it listens. One that is still running from before an upgrade has none. */
function tokenOf({ socketToken }: ReturnType<typeof homeAt>): object {
  return existsSync(socketToken) ? { authorization: `Bearer ${readFileSync(socketToken, "utf8")}` } : {};
}

/** Runs the operation in this process. Ctrl-C cancels one that streams, so that it can clean up. */
async function sendToStoredState(home: ReturnType<typeof homeAt>, outgoing: Outgoing): Promise<Incoming | undefined> {
  const { fetchFromStoredState } = await import("@postern/server");
  const { path, onEvent } = outgoing;
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  const headers = { ...JSON_TYPE, ...(onEvent && { accept: EVENTS }) };
  const request = new Request(`http://localhost${path}`, { ...outgoing, headers, signal: interruption.signal });
  if (onEvent) process.once("SIGINT", interrupt);
  const incoming = fetchFromStoredState(home, request, async (response) =>
    onEvent && response.body && response.headers.get("content-type") === EVENTS
      ? readEvents(response.body.pipeThrough(new TextDecoderStream(), { signal: request.signal }), onEvent)
      : { status: response.status, body: await response.text() },
  );
  return incoming.finally(() => {
    process.off("SIGINT", interrupt);
    if (request.signal.aborted) process.exit(130);
  });
}

/** Asks the running gateway over its socket or, if there is none, opens the stored state here. */
async function sendLocal(outgoing: Outgoing): Promise<Incoming> {
  const home = homeAt();
  for (const deadline = performance.now() + 30_000; performance.now() < deadline; await sleep(50)) {
    try {
      return await home.atSocket((socketPath) =>
        send(socketRequest, { socketPath, path: outgoing.path }, outgoing, tokenOf(home)),
      );
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code !== "ENOENT" && code !== "ECONNREFUSED")
        throw noAnswer(`the gateway at ${home.socket}`, outgoing, error);
    }
    // There is no response while a gateway is starting or stopping, or another command has the home.
    const response = await sendToStoredState(home, outgoing);
    if (response) return response;
  }
  throw new PosternError("unavailable", `Another process holds ${home.root}, and does not answer on its socket.`);
}

/** Runs an operation on the gateway at `url`, or else on this machine's. */
export async function perform(
  operation: Operation,
  input: JsonObject,
  url: string | undefined,
  onEvent?: Outgoing["onEvent"],
): Promise<Json> {
  const outgoing = { ...outgoingFor(operation, input), onEvent };
  const { status, body } = await (url ? sendRemote(url, outgoing) : sendLocal(outgoing));
  const reply = /^[[{]/.test(body) ? Json.parse(body, { maxDepth: 4096, maxValues: body.length }) : undefined;
  if (reply && status < 300) return reply;
  const error = reply?.get<{ code: ErrorCode; message?: string; data?: unknown }>("error")?.value;
  throw new PosternError(
    error?.code ?? "unavailable",
    error?.message ?? `${url} answered HTTP ${status}, and not as Postern does.`,
    { data: error?.data },
  );
}

export function performNamed(name: OperationName, input: JsonObject, url: string | undefined): Promise<Json> {
  return perform(operationNamed(name), input, url);
}

/** Where clients reach the gateway: `url` if it is given, or else what the local one says. */
export async function publicUrl(url: string | undefined): Promise<string> {
  return url ? baseUrl(url) : String((await performNamed("status", {}, undefined)).get("url")?.value);
}

/** Whether any client can sign in at the gateway. False for a remote one that does not answer. */
export async function hasSignIn(url: string | undefined): Promise<boolean> {
  if (!url) return (await performNamed("status", {}, undefined)).get("sign_in")?.value === true;
  const root = baseUrl(url).replace(/\/(?:api\/v1|servers\/[\w-]+)$/, "");
  const discovery = { method: "GET", path: "/.well-known/oauth-authorization-server", body: undefined };
  return sendRemote(root, discovery, {}, AbortSignal.timeout(DISCOVERY_TIMEOUT_MS)).then(
    ({ status }) => status === 200,
    () => false,
  );
}
