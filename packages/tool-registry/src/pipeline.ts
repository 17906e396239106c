import {
  type AuditEntry,
  type Auditor,
  type AuditStatus,
  type ErrorCode,
  type Limits,
  type Logger,
  onlyReads,
  PosternError,
} from "@postern/core";
import {
  type Caller,
  EMPTY_OBJECT,
  failureText,
  isInputRequired,
  type Json,
  type JsonObject,
  type Reply,
  toolError,
} from "@postern/mcp-wire";
import { RateLimiter } from "@postern/scopes";
import { CallsInFlight } from "./calls-in-flight.js";
import { type Resolution, unknown } from "./resolve.js";
import { TimedCaller } from "./timed-caller.js";

export interface PipelineOptions {
  audit: Auditor;
  limits: Limits;
  logger: Logger;
}

const STATUS_OF: Partial<Record<ErrorCode, AuditStatus>> = {
  not_found: "denied",
  forbidden: "denied",
  rate_limited: "denied",
  invalid_input: "denied",
  cancelled: "cancelled",
  outcome_unknown: "unknown",
  timeout: "unknown",
};

/** These are for the client to act on. Any other failure of a tool goes to the model, as a tool error. */
const FOR_THE_CLIENT: readonly ErrorCode[] = ["not_found", "rate_limited", "cancelled", "internal"];

/** The path of every call, whoever makes it and whatever backs it. */
export class Pipeline {
  readonly inFlight: CallsInFlight;
  readonly #options: PipelineOptions;
  readonly #rates = new RateLimiter();

  constructor(options: PipelineOptions) {
    this.#options = options;
    this.inFlight = new CallsInFlight(options.limits);
  }

  /** Settles only once the call's audit row is committed. Rejects with a `PosternError`. */
  async run({ view, subject, target }: Resolution, params: Json<JsonObject>, caller: Caller): Promise<Reply> {
    const { audit, limits, logger } = this.#options;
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
      arguments: secrets.json(args).text,
    };

    let outcome: Reply | PosternError;
    let opened: number | undefined;
    let timed: TimedCaller | undefined;
    try {
      if (!target) throw unknown(subject);
      this.inFlight.enter(principal, cancellation);
      this.#rates.take(principal);
      let validated = target.validate?.(args, principal);
      if (validated instanceof Promise) validated = await validated;
      // A crash from here on leaves "unknown" in the log, rather than nothing.
      if (!onlyReads(target.effects)) opened = await audit.open(entry);
      if (cancellation.reason) throw cancellation.reason;
      timed = new TimedCaller(caller, target, limits);
      outcome = await target.invoke(params, timed, validated);
      entry.detail = failureText(outcome);
      entry.status = entry.detail !== undefined ? "error" : isInputRequired(outcome) ? "input_required" : "ok";
    } catch (thrown) {
      outcome = PosternError.from(thrown);
      if (outcome.code === "internal")
        logger.error({ err: outcome.cause, name: entry.name }, "A call failed unexpectedly");
      entry.detail = outcome.message;
      entry.status = STATUS_OF[outcome.code] ?? "error";
    }
    timed?.stop();
    entry.durationMs = performance.now() - startedAt;
    if (entry.detail) entry.detail = secrets.text(entry.detail);

    try {
      await audit.record(entry, opened);
    } catch (error) {
      // What has had its effect is already in the log, and its caller needs to hear how it went.
      if (opened === undefined) throw error;
    } finally {
      this.inFlight.leave(principal, cancellation);
    }
    if (!(outcome instanceof PosternError)) return outcome;
    const isProtocolError =
      FOR_THE_CLIENT.includes(outcome.code) || (outcome.code === "missing_capability" && caller.era === "modern");
    if (subject.category !== "tool_call" || isProtocolError) throw outcome;
    return { result: toolError(outcome.message) };
  }
}
