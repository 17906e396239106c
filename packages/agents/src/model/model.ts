import type { LanguageModelV3, LanguageModelV3CallOptions, LanguageModelV3Usage } from "@ai-sdk/provider";
import { messageOf, PosternError } from "@postern/core";
import { outboundFetch } from "@postern/core/network";
import type { JsonObject } from "@postern/mcp-wire";
import { type AgentConfig, type AgentsConfig, type ProviderConfig, providerOf } from "../config.js";
import type { AssistantMessage } from "../conversations/messages.js";

export interface Model {
  provider: ProviderConfig;
  name: string;
}

export interface Completion {
  message: AssistantMessage;
  usage: LanguageModelV3Usage;
  /** The reply was truncated at the output token limit. */
  cutOff: boolean;
}

/** The failure of one request to a model, and whether to retry it. */
export class ModelFailure extends Error {
  readonly retryable: boolean;
  readonly retryAfterMs: number | undefined;
  /** The reply had begun, so it may have been paid for. */
  readonly begun: boolean;

  constructor(thrown: unknown, begun: boolean) {
    const { statusCode, isRetryable, responseHeaders = {}, message } = Object(thrown);
    super(`${statusCode >= 400 ? `HTTP ${statusCode}: ` : ""}${message ?? messageOf(thrown)}`.slice(0, 1000));
    this.begun = begun;
    this.retryable = begun || isRetryable === true || !(statusCode >= 400 && statusCode < 500);
    const after = responseHeaders["retry-after"];
    const waits = [Number(responseHeaders["retry-after-ms"]), Number(after) * 1000, Date.parse(after) - Date.now()];
    this.retryAfterMs = waits.find((ms) => ms >= 0);
  }
}

const EXAMPLE = `[[llm.providers]]
name = "local"
type = "openai"  # any OpenAI-compatible API; or "anthropic"
base_url = "http://127.0.0.1:11434/v1"`;

/** The provider and model that an agent is configured with. Throws, with the configuration to add, if it has none. */
export function modelOf(agent: AgentConfig, config: AgentsConfig): Model {
  const provider = providerOf(agent, config);
  if (provider && agent.llm_model) return { provider, name: agent.llm_model };
  const needed = `${provider ? "" : `${EXAMPLE}\n\n`}[[agents]]\nname = "${agent.name}"\nllm_provider = "${provider?.name ?? agent.llm_provider ?? "local"}"\nllm_model = "MODEL"`;
  throw new PosternError(
    "invalid_config",
    `The agent "${agent.name}" has no model. Add this to postern.toml, then run: postern reload\n\n${needed}`,
  );
}

/** Loads the AI SDK on first use. Requests never follow redirects, since they carry the API key. */
async function load({ provider: { type, base_url, api_key }, name }: Model): Promise<LanguageModelV3> {
  // The cast is safe: the SDK passes a URL, never a Request.
  const fetch = outboundFetch as typeof globalThis.fetch;
  if (type === "anthropic") {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    const baseURL = (base_url ?? "https://api.anthropic.com").replace(/(?:\/v1)?\/*$/, "/v1");
    return createAnthropic({ baseURL, apiKey: api_key ?? "", fetch })(name);
  }
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  const baseURL = base_url ?? "https://api.openai.com/v1";
  // OpenAI's reasoning models refuse `max_tokens`, while some compatible servers know nothing else.
  const forOpenAi = ({ max_tokens, ...body }: JsonObject): JsonObject => ({
    ...body,
    max_completion_tokens: max_tokens,
  });
  const transformRequestBody = new URL(baseURL).hostname === "api.openai.com" ? forOpenAi : undefined;
  return createOpenAICompatible({
    name: "openai",
    baseURL,
    apiKey: api_key,
    includeUsage: true,
    fetch,
    transformRequestBody,
  })(name);
}

/** Makes one streamed request. Throws a `ModelFailure` unless the whole reply arrives. */
export async function complete(
  model: Model,
  options: LanguageModelV3CallOptions,
  onText: (delta: string) => void,
): Promise<Completion> {
  const message: AssistantMessage = { role: "assistant", text: "", calls: [] };
  let begun = false;
  try {
    const { stream } = await (await load(model)).doStream(options);
    begun = true;
    let finished: Completion | undefined;
    for await (const part of stream) {
      if (part.type === "error") throw part.error;
      if (part.type === "text-delta") {
        message.text += part.delta;
        onText(part.delta);
      } else if (part.type === "tool-call") {
        message.calls.push({
          id: part.toolCallId,
          name: part.toolName,
          arguments: part.input.trim() || "{}",
          provider: part.providerMetadata,
        });
      } else if (part.type === "reasoning-start")
        message.reasoning = [...(message.reasoning ?? []), { text: "", provider: part.providerMetadata }];
      else if (part.type === "reasoning-delta") {
        const thought = message.reasoning?.at(-1);
        if (thought)
          Object.assign(thought, {
            text: thought.text + part.delta,
            provider: part.providerMetadata ?? thought.provider,
          });
      } else if (part.type === "finish" && part.finishReason.raw !== undefined) {
        finished = { message, usage: part.usage, cutOff: part.finishReason.unified === "length" };
      }
    }
    if (finished) return finished;
    throw new Error("its reply broke off");
  } catch (thrown) {
    throw new ModelFailure(thrown, begun);
  }
}
