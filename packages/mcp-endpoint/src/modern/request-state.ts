import { hash } from "node:crypto";
import { createRequestStateCodec, type ServerContext } from "@modelcontextprotocol/server";
import { PosternError, type Principal } from "@postern/core";
import { canonical, EMPTY_OBJECT } from "@postern/mcp-wire";
import type { EndpointSettings } from "../options.js";
import type { RpcRequest } from "../responses.js";

/** What our signed `requestState` holds. */
export interface RequestState {
  /** The id under which the call is parked. */
  parked?: string;
  /** The state that a 2026 server gave. */
  upstream?: string | undefined;
  /** The replica that served the call, which has its approval and the upstream process that asked. */
  at?: string | undefined;
}

export const STALE_STATE =
  "The requestState is invalid, expired, already used, or from another call. Start the call again.";

/** Binds the state to this principal and this request, for `limits.question_timeout`. */
function codecFor(
  { stateKey, limits }: EndpointSettings,
  principal: Principal,
  { method, params }: RpcRequest,
): ReturnType<typeof createRequestStateCodec<RequestState>> {
  const subject = (params.get("name") ?? params.get("uri"))?.value;
  const binding = hash(
    "sha256",
    JSON.stringify([principal.id, method, subject, canonical(params.get("arguments") ?? EMPTY_OBJECT)]),
  );
  return createRequestStateCodec<RequestState>({
    key: stateKey,
    ttlSeconds: Math.ceil(limits.question_timeout / 1000),
    bind: () => binding,
  });
}

// The codec passes this context only to `bind`, which ignores it.
const CONTEXT = {} as ServerContext;

export function signState(
  options: EndpointSettings,
  principal: Principal,
  request: RpcRequest,
  state: Omit<RequestState, "at">,
): Promise<string> {
  return codecFor(options, principal, request).mint({ ...state, at: options.peers?.id }, CONTEXT);
}

export function verifyState(
  options: EndpointSettings,
  principal: Principal,
  request: RpcRequest,
): Promise<RequestState> {
  const signed = String(request.params.get("requestState")?.value);
  return codecFor(options, principal, request)
    .verify(signed, CONTEXT)
    .catch(() => Promise.reject(new PosternError("invalid_input", STALE_STATE)));
}
