import type { LanguageModelV3Message, SharedV3ProviderOptions } from "@ai-sdk/provider";
import { PosternError } from "@postern/core";
import { isObject } from "@postern/mcp-wire";
import { safeName } from "@postern/tool-registry";
import type { Message } from "../conversations/messages.js";

const SHORTENED_CHARS = 300;
const CACHE_HERE: SharedV3ProviderOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };

/** A high estimate of a text's tokens, for when the provider has not counted them. */
export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 3) + 4;
}

export function tokensOf(message: Message): number {
  const calls = message.role === "assistant" ? message.calls : [];
  return calls.reduce((sum, call) => sum + estimateTokens(call.name + call.arguments), estimateTokens(message.text));
}

/** The newest messages that fit. Whole turns are dropped first; then the present turn's older results are shortened. */
export function fitToContext(messages: readonly Message[], room: number): Message[] {
  const sizes = messages.map(tokensOf);
  const current = messages.findLastIndex(({ role }) => role === "user");
  let total = sizes.reduce((sum, size) => sum + size, 0);
  let start = 0;
  while (start < current && (total > room || (start > 0 && messages[start]?.role !== "user")))
    total -= sizes[start++] as number;
  const kept = messages.slice(start).map((message) => {
    if (total <= room || message.role !== "tool" || message.text.length <= SHORTENED_CHARS) return message;
    const short = { ...message, text: `${message.text.slice(0, SHORTENED_CHARS)}… [shortened to fit the context]` };
    total -= tokensOf(message) - tokensOf(short);
    return short;
  });
  if (total <= room) return kept;
  throw new PosternError(
    "too_large",
    "The message, with the agent's persona, skills and tools, does not fit in its max_context_tokens.",
  );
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

function partsOf(message: Message): LanguageModelV3Message[] {
  const text = wellFormed(message.text);
  if (message.role === "tool") {
    const output = { type: message.outcome === "ok" ? "text" : "error-text", value: text || "(no output)" } as const;
    return [
      {
        role: "tool",
        content: [{ type: "tool-result", toolCallId: message.call_id, toolName: safeName(message.name), output }],
      },
    ];
  }
  if (message.role !== "assistant") {
    return [
      {
        role: "user",
        content: [
          {
            type: "text",
            text: message.role === "summary" ? `A summary of the conversation so far:\n\n${text}` : text,
          },
        ],
      },
    ];
  }
  const options = (provider: unknown): SharedV3ProviderOptions | undefined =>
    provider as SharedV3ProviderOptions | undefined;
  const content = [
    ...(text.trim() ? [{ type: "text", text } as const] : []),
    ...message.calls.map(
      ({ id, name, arguments: given, provider }) =>
        ({
          type: "tool-call",
          toolCallId: id,
          toolName: safeName(name),
          input: inputOf(given),
          providerOptions: options(provider),
        }) as const,
    ),
  ];
  // Send reasoning back only for messages with tool calls, where some providers require it.
  const reasoning = message.calls.length > 0 ? (message.reasoning ?? []) : [];
  const thoughts = reasoning.map(
    ({ text, provider }) => ({ type: "reasoning", text, providerOptions: options(provider) }) as const,
  );
  return content.length > 0 ? [{ role: "assistant", content: [...thoughts, ...content] }] : [];
}

/** Converts a conversation to the AI SDK's prompt format, with Anthropic's cache breakpoints. */
export function promptOf(system: string, messages: readonly Message[]): LanguageModelV3Message[] {
  const prompt: LanguageModelV3Message[] = [
    { role: "system", content: wellFormed(system), providerOptions: CACHE_HERE },
    ...messages.flatMap(partsOf),
  ];
  (prompt.at(-1) as LanguageModelV3Message).providerOptions = CACHE_HERE;
  return prompt;
}
