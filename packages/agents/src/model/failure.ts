import type { LanguageModelV3Usage } from "@ai-sdk/provider";
import { messageOf, PosternError } from "@postern/core";
import { isObject, Scrubber } from "@postern/mcp-wire";
import type { Model } from "./model.js";

/** Why a provider gave no reply. Only "context" and "reply_error" can be the doing of what it was asked. */
export type FailureKind =
  "unknown_model" | "auth" | "quota" | "rate_limit" | "outage" | "context" | "bad_request" | "reply_error";

const MAX_CAUSE_CHARS = 1000;

/** The first that matches a failure's text decides its kind. Providers' statuses alone don't tell these apart. */
const KIND_BY_TEXT: [RegExp, FailureKind][] = [
  [/insufficient_quota|credit balance|insufficient credits/i, "quota"],
  [/context[ _](?:length|window|size)|prompt is too long|input token count/i, "context"],
  [
    /model_not_found|DeploymentNotFound|(?:unknown|invalid|not a valid|no such) model|\bmodels?\b.{0,120}(?:not found|not exist)|^model: /i,
    "unknown_model",
  ],
  [/API key not valid/i, "auth"],
];
const KIND_BY_STATUS: Record<number, FailureKind> = {
  401: "auth",
  402: "quota",
  403: "auth",
  408: "outage",
  409: "outage",
  413: "context",
  429: "rate_limit",
};

function kindOf(status: number | undefined, text: string): FailureKind {
  if (status === undefined || status >= 500) return "outage";
  const byText = KIND_BY_TEXT.find(([pattern]) => pattern.test(text))?.[1];
  return (status !== 429 || byText === "quota" ? byText : undefined) ?? KIND_BY_STATUS[status] ?? "bad_request";
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** The cause in an error's body, in any of the shapes that servers use. OpenRouter nests its upstream's. */
function causeIn(body: unknown): string {
  if (Array.isArray(body)) return body.map(causeIn).join("; ");
  if (!isObject(body)) return String(body ?? "").trim();
  const said = body.error ?? body.message ?? body.detail;
  const upstream = Object(body.metadata).raw;
  if (said === undefined) return JSON.stringify(body);
  return causeIn(said) + (typeof upstream === "string" ? `: ${causeIn(parsed(upstream))}` : "");
}

/** What had arrived of a reply that then failed. It may have been paid for. */
export interface PartialReply {
  usage?: LanguageModelV3Usage | undefined;
  /** In tokens. */
  estimatedOutput: number;
}

/** The failure of one request to a model. Its message never holds the provider's key. */
export class ModelFailure extends Error {
  readonly kind: FailureKind;
  readonly retryAfterMs: number | undefined;
  /** The prompt was turned away by Azure's filter or OpenRouter's moderation, which answer with an error. */
  readonly isRefusal: boolean;
  readonly partial: PartialReply | undefined;

  constructor({ provider }: Model, thrown: unknown, partial?: PartialReply, kind?: FailureKind) {
    const { statusCode, code, name, cause: reason, responseHeaders = {}, responseBody = "" } = Object(thrown);
    const status: number | undefined = [statusCode, code].find((each) => Number.isInteger(each) && each >= 400);
    const body = status && responseBody ? parsed(responseBody) : undefined;
    // The SDK calls a connection that breaks during a reply a failure "to process successful response".
    const broke = partial && statusCode < 400 && `the connection broke during its reply (${messageOf(reason)})`;
    const said = broke || causeIn(body) || (thrown instanceof Error ? messageOf(thrown) : causeIn(thrown));
    const cause = new Scrubber([provider.api_key?.trim() ?? ""]).text(said).slice(0, MAX_CAUSE_CHARS);
    super(`${status ? `HTTP ${status}: ` : ""}${cause}`);
    this.partial = partial;
    const error = Object(Object(body).error ?? thrown);
    this.isRefusal = error.code === "content_filter" || (status === 403 && Array.isArray(error.metadata?.reasons));
    const sdkRefused = /^AI_(?:Unsupported|InvalidArgument|InvalidPrompt)/.test(name);
    this.kind = kind ?? (sdkRefused ? "bad_request" : kindOf(status, `${cause} ${error.code}`));
    const after = responseHeaders["retry-after"];
    const waits = [
      Number(responseHeaders["retry-after-ms"]),
      Number(after) * 1000,
      Date.parse(after) - Date.now(),
      Number(/"retryDelay":\s*"([\d.]+)s"/.exec(responseBody)?.[1]) * 1000, // Gemini's.
    ];
    this.retryAfterMs = waits.find((ms) => ms >= 0);
  }

  /** Whether waiting, or another model, may help. */
  get isTransient(): boolean {
    return this.kind === "outage" || this.kind === "rate_limit";
  }
}

/** A model call that failed for good, after any retries and fallbacks. */
export class ProviderError extends PosternError {
  readonly kind: FailureKind;
  /** A reply had begun. */
  readonly begun: boolean;

  constructor(message: string, { kind, partial }: Pick<ModelFailure, "kind" | "partial">) {
    super("upstream_failed", message);
    this.kind = kind;
    this.begun = partial !== undefined;
  }
}

/** What to do about a failure, where the provider's own words don't say. */
export function remedyFor({ kind, message }: ModelFailure, { name }: Model): string {
  if (kind === "unknown_model") return ` (It does not know the model "${name}".)`;
  if (kind === "context") return " (Lower the agent's max_context_tokens to fit this model.)";
  return message.includes("/v1/responses") ? ' (Give the provider type = "openai-responses".)' : "";
}
