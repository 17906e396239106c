import { hash } from "node:crypto";
import { createRequestStateCodec, type ServerContext } from "@modelcontextprotocol/server";
import { PosternError, type Principal } from "@postern/core";
import { canonical, EMPTY_OBJECT } from "@postern/mcp-wire";
import type { Inbound } from "./answers.js";
import type { EndpointOptions } from "./catalogue.js";

/** Where a call stands. */
export interface State {
  /** The id under which it is parked. */
  parked?: string;
  /** The state that a 2026 server gave. */
  upstream?: string | undefined;
  /** The replica that served it, and so knows of its approval and has the process that asked. */
  at?: string | undefined;
}

export const STALE_STATE =
  "The requestState is invalid, expired, already used, or from another call. Start the call again.";

/** State that only this principal can bring back, with this same request, and only for a while. */
function codecFor(
  { stateKey, limits }: EndpointOptions,
  principal: Principal,
  { method, params }: Inbound,
): ReturnType<typeof createRequestStateCodec<State>> {
  const subject = (params.get("name") ?? params.get("uri"))?.value;
  const binding = hash(
    "sha256",
    JSON.stringify([principal.id, method, subject, canonical(params.get("arguments") ?? EMPTY_OBJECT)]),
  );
  return createRequestStateCodec<State>({
    key: stateKey,
    ttlSeconds: Math.ceil(limits.question_timeout / 1000),
    bind: () => binding,
  });
}

// The codec hands this to `bind` alone, which has no use for it.
const CONTEXT = {} as ServerContext;

export function signState(
  options: EndpointOptions,
  principal: Principal,
  request: Inbound,
  state: Omit<State, "at">,
): Promise<string> {
  return codecFor(options, principal, request).mint({ ...state, at: options.peers?.id }, CONTEXT);
}

export function verifyState(options: EndpointOptions, principal: Principal, request: Inbound): Promise<State> {
  const signed = String(request.params.get("requestState")?.value);
  return codecFor(options, principal, request)
    .verify(signed, CONTEXT)
    .catch(() => Promise.reject(new PosternError("invalid_input", STALE_STATE)));
}
