import { type AuditStatus, type ErrorCode, PosternError } from "@postern/core";
import {
  type Caller,
  failureText,
  isInputRequired,
  type Json,
  type JsonObject,
  REDACTED_META,
  type Reply,
  replyFor,
  toolError,
} from "@postern/mcp-wire";
import type { Resolution } from "../catalogue/resolve.js";
import { Call, type Stage, type StageOptions } from "./call.js";
import { CallsInFlight } from "./calls-in-flight.js";
import { MarkerGuard } from "./marker-guard.js";
import { MiddlewareChain } from "./middleware-chain.js";
import { loggable, REDACTED_NOTE, scrub, scrubFailure } from "./scrub.js";
import {
  admit,
  approve,
  authorise,
  fixArguments,
  invoke,
  limitResult,
  openAuditRow,
  rateLimit,
  recordIntent,
  validate,
} from "./stages.js";

const STATUS_OF: Partial<Record<ErrorCode, AuditStatus>> = {
  not_found: "denied",
  forbidden: "denied",
  rate_limited: "denied",
  invalid_input: "denied",
  stopped: "denied",
  denied: "denied",
  suppressed: "denied",
  login_required: "denied",
  held: "held",
  cancelled: "cancelled",
  halted: "cancelled",
  outcome_unknown: "unknown",
  timeout: "unknown",
};

/** Sent as protocol errors, for the client to handle. Other failures go to the model as tool errors. */
const PROTOCOL_ERROR_CODES: readonly ErrorCode[] = ["not_found", "rate_limited", "cancelled", "internal"];

/** Runs every call through the same stages, whatever its caller and backend. */
export class Pipeline {
  readonly inFlight: CallsInFlight;
  readonly middleware: MiddlewareChain;
  readonly #options: StageOptions;
  readonly #stages: readonly Stage[];

  constructor(options: StageOptions) {
    const markers = new MarkerGuard(options.audit.fingerprints);
    this.#options = options;
    this.inFlight = new CallsInFlight(options.limits);
    this.middleware = new MiddlewareChain(options);
    this.#stages = [
      rateLimit(options), // First, so that guessing at names is limited too.
      authorise,
      admit(options, this.inFlight),
      this.middleware.before,
      fixArguments,
      validate(markers),
      approve(options),
      openAuditRow(options),
      recordIntent,
      invoke(options, [validate(markers), approve(options), openAuditRow(options), recordIntent]),
      scrub(markers),
      this.middleware.after,
      limitResult(options),
    ];
  }

  /** Settles only once the call's audit row is committed. Rejects with a `PosternError`. */
  async run(resolution: Resolution, params: Json<JsonObject>, caller: Caller): Promise<Reply> {
    const startedAt = performance.now();
    const call = new Call(resolution, params, caller, this.#options);
    let failure: PosternError | undefined;
    try {
      for (const stage of this.#stages) {
        const pending = stage(call);
        if (pending) await pending;
      }
    } catch (thrown) {
      failure = scrubFailure(call, PosternError.from(thrown));
      if (failure.code === "internal") {
        const err = loggable(failure.cause, call.secrets);
        this.#options.logger.error({ err, name: call.entry.name }, "A call failed unexpectedly");
      }
    }
    this.#conclude(call, failure, performance.now() - startedAt);
    try {
      await this.#record(call, failure);
    } catch (error) {
      // A call with side effects already has its row, and its caller must still learn the outcome.
      if (call.auditId === undefined) throw error;
    } finally {
      this.inFlight.leave(call);
    }
    call.onAnswered?.(!failure);
    return failure ? replyToFailure(call, failure) : call.reply;
  }

  /** Reports the outcome to the policy and the trace span, and puts it in the audit entry. */
  #conclude(call: Call, failure: PosternError | undefined, durationMs: number): void {
    const { entry, timed, callable, untrustedSource } = call;
    const { policy } = this.#options;
    if (timed) policy.received(call.caller, callable);
    if (timed && callable.trust !== "ours") call.script?.taint(callable.name);
    if (untrustedSource) {
      policy.received(call.caller, { ...callable, name: untrustedSource, trust: "external" });
      call.script?.taint(untrustedSource);
    }
    entry.durationMs = durationMs;
    if (!failure) entry.resultBytes ??= call.reply.result?.byteLength;
    const said = failure ? failure.message : failureText(call.reply);
    if (failure) entry.status = STATUS_OF[failure.code] ?? "error";
    else entry.status = said !== undefined ? "error" : isInputRequired(call.reply) ? "input_required" : "ok";
    if (entry.status === "input_required" && call.policyCall && call.reply.result)
      policy.expectRetry(call.policyCall, call.reply.result);
    call.span?.end(entry.status, said === undefined ? undefined : failureCodeOf(call, failure));
    if (said) call.note(call.resolution.view.catalogue.secrets.all.text(callable?.secrets?.all.text(said) ?? said));
    entry.detail = call.notes ?? said;
  }

  #record({ entry, auditId, timed, callable }: Call, failure: PosternError | undefined): Promise<unknown> | undefined {
    const { audit } = this.#options;
    if (failure?.code === "rate_limited" && !timed) return audit.recordRefusal(entry);
    return !failure && callable.isList && auditId === undefined ? undefined : audit.record(entry, auditId);
  }
}

function isProtocolError({ subject, caller }: Call, { code }: PosternError): boolean {
  if (subject.category !== "tool_call" || PROTOCOL_ERROR_CODES.includes(code)) return true;
  return code === "missing_capability" && caller.era === "modern";
}

/** How an MCP client is told of a call that failed: by a JSON-RPC error's code, or by a tool error. */
function failureCodeOf(call: Call, failure: PosternError | undefined): number | "tool_error" {
  const reply = failure ? (isProtocolError(call, failure) ? replyFor(failure) : undefined) : call.reply;
  return reply?.error?.value.code ?? "tool_error";
}

function replyToFailure(call: Call, failure: PosternError): Reply {
  const { caller, script, notes } = call;
  const { code, message, data } = failure;
  // An agent builds its own error text for the model, and a script throws an error. Both need the error's code.
  if (isProtocolError(call, failure) || caller.principal.acting || script) throw failure;
  if (code === "held") return { result: toolError(message, { "postern/approval": data }) };
  return { result: toolError(message, notes?.includes(REDACTED_NOTE) ? REDACTED_META : undefined) };
}
