/** W3C Trace Context rules out the version ff, and ids that are all zeros. */
const TRACE_PARENT = /^(?!ff)[\da-f]{2}-(?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16}-[\da-f]{2}$/;
const STATE_MEMBER = /^[ \t]*(?:[a-z\d][a-z\d_*/@-]{0,255}=[ -<>-~]+\t*)?$/;
/** The length that the standard asks to be propagated. More could make a backend refuse the request. */
const MAX_STATE_LENGTH = 512;

function isTraceState(state: unknown): state is string {
  if (typeof state !== "string" || state.length > MAX_STATE_LENGTH || !state.includes("=")) return false;
  return state.split(",").every((member) => STATE_MEMBER.test(member));
}

/** The W3C trace context to pass on. A malformed `tracestate` is dropped; a malformed `traceparent` drops both. */
export function validTraceContext(
  traceparent: unknown,
  tracestate: unknown,
): { traceparent: string; tracestate?: string } | undefined {
  if (typeof traceparent !== "string" || !TRACE_PARENT.test(traceparent)) return undefined;
  return isTraceState(tracestate) ? { traceparent, tracestate } : { traceparent };
}
