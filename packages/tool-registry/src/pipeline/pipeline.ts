import {
  type AuditEntry,
  type Auditor,
  type AuditStatus,
  type ErrorCode,
  type Limits,
  type Logger,
  onlyReads,
  PosternError,
  REDACTED,
  type Span,
  type Tracer,
} from "@postern/core";
import { askToConnect, LoginRequired } from "@postern/credentials";
import {
  type Caller,
  EMPTY_OBJECT,
  failureText,
  isInputRequired,
  type Json,
  type JsonObject,
  type Reply,
  toolError,
  withMeta,
} from "@postern/mcp-wire";
import type { RateLimiter } from "@postern/scopes";
import { CallsInFlight } from "./calls-in-flight.js";
import type { Gate, GatedCall } from "./call-policy.js";
import { MarkerGuard } from "./marker-guard.js";
import { isRedacted, REDACTED_META, REDACTED_NOTE, scrubReply } from "./scrub.js";
import { type Resolution, unknown } from "../catalogue/resolve.js";
import { TimedCaller } from "./timed-caller.js";
import { isTool, type Tool } from "../catalogue/tool.js";

export interface PipelineOptions {
  audit: Auditor;
  gate: Gate;
  rates: RateLimiter;
  limits: Limits;
  logger: Logger;
  tracer?: Tracer | undefined;
}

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

/** These are for the client to act on. Any other failure of a tool goes to the model, as a tool error. */
const FOR_THE_CLIENT: readonly ErrorCode[] = ["not_found", "rate_limited", "cancelled", "internal"];

/** The path of every call, whoever makes it and whatever backs it. */
export class Pipeline {
  readonly inFlight: CallsInFlight;
  readonly #options: PipelineOptions;
  readonly #markers: MarkerGuard;

  constructor(options: PipelineOptions) {
    this.#options = options;
    this.#markers = new MarkerGuard(options.audit.fingerprints);
    this.inFlight = new CallsInFlight(options.limits);
  }

  /** Settles only once the call's audit row is committed. Rejects with a `PosternError`. */
  async run({ view, subject, target, again }: Resolution, params: Json<JsonObject>, caller: Caller): Promise<Reply> {
    const { audit, gate, rates, limits, logger, tracer } = this.#options;
    const { principal, via, cancellation } = caller;
    const { secrets } = view.catalogue;
    const startedAt = performance.now();
    const args = params.get<JsonObject>("arguments") ?? EMPTY_OBJECT;
    const entry: AuditEntry = {
      category: subject.category,
      name: subject.category === "tool_call" && target ? target.name : secrets.text(subject.name),
      server: target?.server,
      principal,
      via,
      status: "unknown",
      // The catalogue does not know the tokens of people's accounts.
      arguments: secrets.json(target?.secrets?.seenBy ? target.secrets.credentials.json(args) : args).text,
    };

    let outcome: Reply | PosternError;
    let opened: number | undefined;
    let note: string | undefined;
    let timed: TimedCaller | undefined;
    let span: Span | undefined;
    let redacted = false;
    try {
      // Before anything else, so that guessing at names is limited too.
      rates.take(principal);
      if (!target) throw unknown(subject, view);
      span = tracer?.start(entry, Object(params.get("_meta")?.value));
      gate.checkOpen();
      this.inFlight.enter(principal, cancellation, Math.max(params.weight, args.weight));
      let validated = target.validate?.(args, principal);
      if (validated instanceof Promise) validated = await validated;
      const gated: GatedCall | undefined = isTool(target)
        ? { tool: target, params, caller, current: again as () => Tool | undefined }
        : undefined;
      const checking = gated && this.#markers.check(gated.tool, args);
      if (checking) await checking;
      const held = gated && gate.admit(gated);
      if (held) note = await held;
      // A crash from here on leaves "unknown" in the log, rather than nothing. While the log is failing, that goes for reads too.
      if (!onlyReads(target.effects) || audit.failing) opened = await audit.open(entry);
      if (cancellation.reason) throw cancellation.reason;
      timed = new TimedCaller(caller, target, limits, gate);
      // The gate has seen to it that this is the same tool, but its server may have been restarted meanwhile.
      const sent = span ? withMeta(params, { tracestate: undefined, ...span.outgoing }) : params;
      const current = (held && again()) || target;
      try {
        outcome = await current.invoke(sent, timed, validated);
      } catch (thrown) {
        if (!(thrown instanceof LoginRequired)) throw thrown;
        const retry = current.invoke.bind(current, sent, timed, validated);
        outcome = await askToConnect(thrown, params, timed, limits, retry);
      }
      const known = current.secrets?.seenBy?.(principal) ?? current.secrets;
      if (known && !known.all.isEmpty) {
        const received = outcome;
        outcome = scrubReply(received, known);
        redacted = isRedacted(outcome);
        this.#markers.note(current, args, received, outcome);
      }
      entry.detail = failureText(outcome);
      entry.status = entry.detail !== undefined ? "error" : isInputRequired(outcome) ? "input_required" : "ok";
      if (gated && outcome.result && entry.status === "input_required") gate.expectRetry(gated, outcome.result);
    } catch (thrown) {
      outcome = PosternError.from(thrown);
      if (outcome.code === "internal")
        logger.error({ err: outcome.cause, name: entry.name }, "A call failed unexpectedly");
      entry.detail = outcome.message;
      // A backend scrubs the message of its own failure.
      redacted = timed !== undefined && outcome.message.includes(REDACTED);
      entry.status = STATUS_OF[outcome.code] ?? "error";
    }
    timed?.stop();
    span?.end(entry.status);
    if (timed && target) gate.received(caller, target);
    entry.durationMs = performance.now() - startedAt;
    if (entry.detail) entry.detail = secrets.text(target?.secrets?.all.text(entry.detail) ?? entry.detail);
    if (redacted) note = note ? `${note}; ${REDACTED_NOTE}` : REDACTED_NOTE;
    if (note) entry.detail = entry.detail ? `${note}; ${entry.detail}` : note;

    try {
      const limited = !timed && outcome instanceof PosternError && outcome.code === "rate_limited";
      await (limited ? audit.recordRefusal(entry) : audit.record(entry, opened));
    } catch (error) {
      // What has had its effect is already in the log, and its caller needs to hear how it went.
      if (opened === undefined) throw error;
    } finally {
      this.inFlight.leave(principal, cancellation);
    }
    if (!(outcome instanceof PosternError)) return outcome;
    const isProtocolError =
      FOR_THE_CLIENT.includes(outcome.code) || (outcome.code === "missing_capability" && caller.era === "modern");
    // An agent words failures for its model itself, and needs to know which kind each is.
    if (subject.category !== "tool_call" || isProtocolError || principal.acting) throw outcome;
    if (outcome.code === "held") return { result: toolError(outcome.message, { "postern/approval": outcome.data }) };
    return { result: toolError(outcome.message, redacted ? REDACTED_META : undefined) };
  }
}
