import type { LanguageModelV3FinishReason, LanguageModelV3StreamPart, LanguageModelV3Usage } from "@ai-sdk/provider";
import type { ProviderState, StatePart, ToolCall } from "../conversations/messages.js";
import { estimateTokens } from "./context.js";
import type { Vendor } from "./vendors.js";

/** The fields of a provider's own stream events that its SDK package does not pass on. */
interface RawChunk {
  type?: string;
  system_fingerprint?: string;
  /** Anthropic's first event. */
  message?: { usage?: Partial<Record<"input_tokens" | `cache_${"read" | "creation"}_input_tokens`, number | null>> };
  /** In each of Gemini's events. */
  usageMetadata?: { promptTokenCount?: number; cachedContentTokenCount?: number };
  choices?: {
    native_finish_reason?: string | null;
    delta?: {
      refusal?: string | null;
      tool_calls?: { index?: number; id?: string; function?: { name?: string; arguments?: string } }[] | null;
    };
  }[];
}

const REFUSED = /refusal|content_filter|safety|sensitive|prohibited/i;
const CUT = /length|max_tokens/i;
const FAILED = /error|abort|insufficient|malformed/i;

/** Gathers one streamed reply: its text, its tool calls, the state that goes with them, and how it ended. */
export class ReplyReader {
  text = "";
  finishReason: LanguageModelV3FinishReason | undefined;
  /** The first error in the stream. */
  error: unknown;
  isFromOllama = false;
  readonly #vendor: Vendor;
  readonly #onText: (delta: string) => void;
  readonly #calls: ToolCall[] = [];
  readonly #parts: StatePart[] = [];
  readonly #open = new Map<string, StatePart>();
  #finalUsage: LanguageModelV3Usage | undefined;
  /** The input as the provider counted it at the start of the reply. */
  #earlyInput: LanguageModelV3Usage["inputTokens"] | undefined;
  #reasoningDetails: unknown;
  #nativeReason = "";
  #refused = false;
  /** The type of the event that ends a reply of the Responses API, which has no finish reason. */
  #lastEvent: string | undefined;

  constructor(vendor: Vendor, onText: (delta: string) => void) {
    this.#vendor = vendor;
    this.#onText = onText;
  }

  get calls(): ToolCall[] {
    return this.#calls.flatMap((call) => ({ ...call, arguments: call.arguments.trim() || "{}" }));
  }

  /** The provider's count. For a reply that broke off before it, the input as first reported and an estimated output. */
  get usage(): LanguageModelV3Usage | undefined {
    if (this.#finalUsage?.inputTokens.total || !this.#earlyInput) return this.#finalUsage;
    const outputTokens = { total: this.estimatedOutput, text: undefined, reasoning: undefined };
    return { inputTokens: this.#earlyInput, outputTokens };
  }

  /** The tokens of what has been written so far. */
  get estimatedOutput(): number {
    return estimateTokens(
      [...this.#parts.map(({ text }) => text), ...this.#calls.map((call) => call.arguments)].join(""),
    );
  }

  read(part: LanguageModelV3StreamPart): void {
    switch (part.type) {
      case "text-start":
      case "reasoning-start":
      case "text-delta":
      case "reasoning-delta":
      case "text-end":
      case "reasoning-end": {
        const type = part.type.startsWith("text") ? "text" : "reasoning";
        const key = `${type} ${part.id}`;
        let block = this.#open.get(key);
        if (!block || part.type.endsWith("start")) {
          block = { type, text: "" };
          this.#open.set(key, block);
          this.#parts.push(block);
        }
        if ("delta" in part) block.text += part.delta;
        for (const [vendor, metadata] of Object.entries(part.providerMetadata ?? {}))
          block.metadata = { ...block.metadata, [vendor]: { ...block.metadata?.[vendor], ...metadata } };
        if (part.type === "text-delta") this.#say(part.delta);
        break;
      }
      case "tool-call":
        if (this.#vendor === "openrouter") break;
        this.#calls.push({ id: part.toolCallId, name: part.toolName, arguments: part.input });
        this.#parts.push({ type: "call", text: "", metadata: part.providerMetadata });
        break;
      case "raw":
        this.#readEarlyInput(Object(part.rawValue));
        this.#readRaw(Object(part.rawValue));
        break;
      case "error":
        this.error ??= part.error;
        break;
      case "finish":
        this.#finalUsage = part.usage;
        this.finishReason = part.finishReason;
        this.#reasoningDetails = part.providerMetadata?.openrouter?.reasoning_details;
    }
  }

  /** How the reply ended. `sawDone` is whether the stream had chat completions' `[DONE]`, which ends a whole one. */
  ending(sawDone: boolean): "whole" | "refused" | "max_output_tokens" | "error" | "broken" {
    const { unified, raw } = this.finishReason ?? {};
    const reasons = `${raw} ${this.#nativeReason}`;
    if (this.#refused || unified === "content-filter" || REFUSED.test(reasons)) return "refused";
    const lacksOnlyReason = /without a finish reason/.test(Object(this.error).message);
    if (this.error !== undefined && !lacksOnlyReason) return "broken";
    if (unified === "length" || CUT.test(reasons) || this.#lastEvent === "response.incomplete")
      return "max_output_tokens";
    if (FAILED.test(reasons)) return "error";
    if (raw === undefined) return sawDone || this.#lastEvent ? "whole" : "broken";
    // Gemini names only its failures, while compatible servers have many words for a plain stop.
    return this.#vendor === "google" && raw !== "STOP" ? "error" : "whole";
  }

  /** What the provider wants back with this reply, if anything. */
  state(model: string): Pick<ProviderState, "parts" | "metadata"> | undefined {
    if (this.#vendor === "openrouter") {
      const reasoning_details = this.#reasoningDetails as [] | undefined;
      return reasoning_details?.length ? { metadata: { openrouter: { reasoning_details } } } : undefined;
    }
    const parts = this.#parts;
    const thoughts = parts.filter(({ type }) => type === "reasoning");
    // The Responses API refuses an item whose reasoning it did not store and was not sent.
    // Of an item with several summaries, only the last need carry the encrypted content.
    const items = thoughts
      .map(({ metadata }) => metadata?.openai ?? metadata?.azure)
      .filter((item) => item !== undefined);
    const encrypted = new Set(items.flatMap((item) => (item.reasoningEncryptedContent ? [item.itemId] : [])));
    if (items.some(({ itemId }) => !encrypted.has(itemId))) return undefined;
    // Plain servers that want reasoning back want it with tool calls, and DeepSeek with every reply.
    const isWanted = this.#calls.length > 0 || /deepseek/i.test(model);
    return parts.some(({ metadata }) => metadata) || (thoughts.length > 0 && isWanted) ? { parts } : undefined;
  }

  #say(delta: string): void {
    this.text += delta;
    if (delta) this.#onText(delta);
  }

  #readEarlyInput({ message, usageMetadata }: RawChunk): void {
    const cacheRead = message?.usage?.cache_read_input_tokens ?? usageMetadata?.cachedContentTokenCount ?? 0;
    const cacheWrite = message?.usage?.cache_creation_input_tokens ?? 0;
    const uncached = message?.usage?.input_tokens;
    const total = typeof uncached === "number" ? uncached + cacheRead + cacheWrite : usageMetadata?.promptTokenCount;
    if (total) this.#earlyInput = { total, noCache: total - cacheRead - cacheWrite, cacheRead, cacheWrite };
  }

  #readRaw({ type, choices, system_fingerprint }: RawChunk): void {
    const { delta, native_finish_reason } = choices?.[0] ?? {};
    if (type === "response.completed" || type === "response.incomplete") this.#lastEvent = type;
    // The SDK reports a refusal that has tool calls as an ordinary reply.
    if (type?.startsWith("response.refusal") || delta?.refusal) this.#refused = true;
    if (system_fingerprint === "fp_ollama") this.isFromOllama = true;
    this.#nativeReason = native_finish_reason ?? this.#nativeReason;
    if (this.#vendor !== "openrouter") return;
    // OpenRouter's package drops a refusal's text, and turns malformed arguments into {}, which would then run.
    this.#say(delta?.refusal ?? "");
    for (const { index, id, function: given } of delta?.tool_calls ?? []) {
      const at = index ?? this.#calls.length - (id ? 0 : 1);
      const call = this.#calls[at] ?? { id: id ?? "", name: given?.name ?? "", arguments: "" };
      call.arguments += given?.arguments ?? "";
      this.#calls[at] = call;
    }
  }
}
