import { createHash, hash } from "node:crypto";
import type { LanguageModelV3Message, SharedV3ProviderOptions } from "@ai-sdk/provider";
import { isObject } from "@postern/mcp-wire";
import { safeName } from "@postern/tool-registry";
import {
  type AssistantMessage,
  type Message,
  PORTABLE_CALL_ID,
  type ProviderState,
  type ToolCall,
  type UserMessage,
} from "../conversations/messages.js";
import type { Model } from "./model.js";
import type { OfferedTools } from "./offered-tools.js";
import { placeholderStateOf, plainPartsOf } from "./placeholder-state.js";
import { vendorOf } from "./vendors.js";

/** OpenRouter's package reads this too. */
const CACHE_HERE: SharedV3ProviderOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };

export interface PromptInput {
  model: Model;
  system: string;
  messages: readonly Message[];
  tools: OfferedTools;
  /** Sends no provider state, as the provider has refused some. */
  withoutState: boolean;
}

function inputOf(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : {};
  } catch {
    return {}; // Its result says what was wrong with it.
  }
}

/** Replaces lone surrogates, which truncation can leave and providers reject. */
const wellFormed = (text: string): string => Buffer.from(text).toString();

/** A reply with its parts in their own order, if it has state to send back, and else its text and then its calls. */
function replyOf(
  text: string,
  calls: ToolCall[],
  state?: Pick<ProviderState, "parts" | "metadata">,
): LanguageModelV3Message[] {
  const parts = state?.parts ?? plainPartsOf(text, calls);
  type Content = Extract<LanguageModelV3Message, { role: "assistant" }>["content"];
  let called = 0;
  const content = parts.flatMap(({ type, text, metadata: providerOptions }): Content => {
    if (type === "reasoning") return [{ type, text, providerOptions }];
    if (type === "text") return text.trim() ? [{ type, text: wellFormed(text), providerOptions }] : [];
    const { id, name, arguments: given } = calls[called++] as ToolCall;
    return [{ type: "tool-call", toolCallId: id, toolName: safeName(name), input: inputOf(given), providerOptions }];
  });
  const isEmpty = content.every(({ type }) => type === "reasoning");
  return isEmpty ? [] : [{ role: "assistant", content, providerOptions: state?.metadata }];
}

function questionOf(message: UserMessage): LanguageModelV3Message {
  const context = message.context ? `<context>\n${message.context}\n</context>\n\n` : "";
  const lead = message.role === "summary" ? "A summary of the conversation so far:\n\n" : context;
  // One part, since some compatible servers take only a string.
  return { role: "user", content: [{ type: "text", text: wellFormed(lead + message.text) }] };
}

/**
 * A conversation in the AI SDK's prompt format, with cache breakpoints. A reply's state goes back only to the model
 * that made it. Claude also refuses a thinking block if anything before it has changed, so for Claude `prefix` is a hash
 * of this prompt, to store with the reply, and state whose prefix no longer matches is left out.
 */
export function promptOf({ model, system, messages, tools, withoutState }: PromptInput): {
  prompt: LanguageModelV3Message[];
  prefix: string | undefined;
  hasState: boolean;
} {
  const vendor = vendorOf(model);
  const bindsPrefix = vendor === "anthropic" || (vendor === "openrouter" && model.name.includes("claude"));
  const sent = bindsPrefix ? createHash("sha256").update(JSON.stringify([system, tools.definitions])) : undefined;
  const prefix = (): string | undefined => sent?.copy().digest("base64url");
  const firstUsable = withoutState
    ? messages.length
    : messages.findLastIndex((message) => message.role === "assistant" && message.voidsEarlierState);
  const stateOf = ({ state, provider, model: name }: AssistantMessage): ProviderState | undefined =>
    state?.vendor === vendor && provider === model.provider.name && name === model.name && state.prefix === prefix()
      ? state
      : undefined;

  let state: ProviderState | undefined;
  let hasState = false;
  // State may refer to a call's id, so that stays as the provider made it wherever the state goes too.
  const idOf = (id: string): string =>
    state || PORTABLE_CALL_ID.test(id) ? id : `call_${hash("sha256", id).slice(0, 16)}`;
  const convert = (message: Message, at: number): LanguageModelV3Message[] => {
    if (message.role === "assistant") {
      state = at >= firstUsable ? stateOf(message) : undefined;
      hasState ||= state !== undefined;
      const calls = message.calls.map((call) => ({ ...tools.toModel(call), id: idOf(call.id) }));
      return replyOf(message.text, calls, state ?? placeholderStateOf(model, message.text, calls));
    }
    if (message.role !== "tool") return [questionOf(message)];
    const value = wellFormed(tools.textForModel(message)) || "(no output)";
    const output = { type: message.outcome === "ok" ? "text" : "error-text", value } as const;
    const result = { toolCallId: idOf(message.call_id), toolName: safeName(message.name), output };
    return [{ role: "tool", content: [{ type: "tool-result", ...result }] }];
  };

  const prompt: LanguageModelV3Message[] = [
    { role: "system", content: wellFormed(system), providerOptions: CACHE_HERE },
  ];
  for (const [at, message] of inCallOrder(messages).entries()) {
    for (const converted of convert(message, at)) {
      sent?.update(JSON.stringify(converted));
      const last = prompt.at(-1);
      // Gemini wants the results of parallel calls in one message.
      if (converted.role === "tool" && last?.role === "tool" && vendor === "google")
        last.content.push(...converted.content);
      else prompt.push(converted);
    }
  }
  (prompt.at(-1) as LanguageModelV3Message).providerOptions = CACHE_HERE;
  return { prompt, prefix: prefix(), hasState };
}

/** Results are stored as they finish, but some models match them to their calls by position. */
function inCallOrder(messages: readonly Message[]): Message[] {
  const ordered = [...messages];
  for (const [at, message] of messages.entries()) {
    if (message.role !== "assistant" || message.calls.length < 2) continue;
    const positions = new Map(message.calls.map(({ id }, position) => [id, position]));
    const positionOf = (each: Message): number =>
      (each.role === "tool" ? positions.get(each.call_id) : undefined) ?? positions.size;
    const results = messages.slice(at + 1, at + 1 + message.calls.length);
    ordered.splice(at + 1, results.length, ...results.sort((a, b) => positionOf(a) - positionOf(b)));
  }
  return ordered;
}
