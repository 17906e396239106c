import type { Logger } from "./logger.js";

/** Every way Postern refuses or fails, with its HTTP status and what to do about it. */
export const ERRORS = {
  invalid_input: { status: 400, remedy: "Correct the field that the message names." },
  invalid_config: { status: 400, remedy: "Correct the key that the message names, then reload." },
  missing_capability: { status: 400, remedy: "Use a client that declares the capability named." },
  unauthenticated: { status: 401, remedy: "Send a live key as `Authorization: Bearer`." },
  forbidden: { status: 403, remedy: "Use a key with the scope named, or an allowed host name." },
  login_required: { status: 403, remedy: "Follow the link, or run the command, in the message. Nothing was run." },
  held: { status: 403, remedy: "Have a person approve it, then repeat the same call." },
  denied: { status: 403, remedy: "None: a person refused the call, or its approval was spent. It did not run." },
  suppressed: { status: 403, remedy: "None: in an eval or a trial, only reads that need no approval are run." },
  not_found: { status: 404, remedy: "Check the name, and that the key has a grant for it." },
  conflict: { status: 409, remedy: "Choose another name, or change the thing where it is declared." },
  too_large: { status: 413, remedy: "Send less, or raise the limit named." },
  rate_limited: { status: 429, remedy: "Wait for `Retry-After`, or raise the limit named." },
  cancelled: { status: 499, remedy: "None: the call was cancelled. It may have had an effect." },
  internal: { status: 500, remedy: "Read the gateway's log, and report it." },
  secret_key: { status: 500, remedy: "Restore `secret.key`, or set `POSTERN_SECRET_KEY` to the original key." },
  upstream_failed: { status: 502, remedy: "Read `postern servers logs NAME`." },
  outcome_unknown: { status: 502, remedy: "Check whether the call took effect before you repeat it." },
  unavailable: { status: 503, remedy: "Nothing was run. Try again once the part named is back." },
  stopped: { status: 503, remedy: "Nothing was run. An administrator ends the stop with `postern resume`." },
  halted: { status: 503, remedy: "An emergency stop cancelled the call. Check whether it took effect." },
  timeout: { status: 504, remedy: "Check whether the call took effect; raise the limit named if it needs longer." },
} as const satisfies Record<string, { status: number; remedy: string }>;

export type ErrorCode = keyof typeof ERRORS;

/** A fault in one field of an input. */
export interface FieldIssue {
  path: (string | number)[];
  message: string;
}

export interface ErrorOptions {
  issues?: readonly FieldIssue[];
  cause?: unknown;
  retryAfterSeconds?: number;
  /** Sent to an MCP client as the JSON-RPC error's `data`. */
  data?: unknown;
}

export class PosternError extends Error {
  override readonly name: string = "PosternError";
  readonly code: ErrorCode;
  readonly retryAfterSeconds: number | undefined;
  readonly data: unknown;
  readonly issues: readonly FieldIssue[] | undefined;

  constructor(code: ErrorCode, message: string, options: ErrorOptions = {}) {
    super(message, options.cause === undefined ? undefined : { cause: options.cause });
    this.code = code;
    this.retryAfterSeconds = options.retryAfterSeconds;
    this.data = options.data;
    this.issues = options.issues;
  }

  get status(): number {
    return ERRORS[this.code].status;
  }

  /** Wraps any other error as `internal`. Its text was not written for callers, so stays in `cause` for the log. */
  static from(thrown: unknown): PosternError {
    if (thrown instanceof PosternError) return thrown;
    return new PosternError("internal", "Internal error; the gateway's log has the cause.", { cause: thrown });
  }

  /** Like `from`, but also logs anything that is not a `PosternError`, with `fields`. */
  static reported(thrown: unknown, logger: Logger, fields?: object): PosternError {
    if (!(thrown instanceof PosternError)) logger.error({ err: thrown, ...fields }, "A request failed unexpectedly");
    return PosternError.from(thrown);
  }
}

export function messageOf(thrown: unknown): string {
  if (thrown instanceof AggregateError && !thrown.message) return messageOf(thrown.errors[0]);
  return thrown instanceof Error ? thrown.message : String(thrown);
}
