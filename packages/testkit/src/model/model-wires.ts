// The two providers' wire formats: each reads a request into one plain shape, and writes a reply as its events.

import type { IncomingHttpHeaders } from "node:http";
import type { Json, JsonObject } from "../json.js";

/** A request in the shape that both providers share. `tools` are names. */
export interface Prompt {
  provider: string;
  system: string;
  tools: string[];
  messages: { role: string; text: string; id?: string; calls?: { id: string; name: string; args: Json }[] }[];
}

export interface Usage {
  input: number;
  cached: number;
  output: number;
  cost?: number;
}

interface Completion {
  text: string;
  calls: { id: string; name: string; args: string }[];
  usage: Usage | null;
  cutOff?: boolean;
}

/** The parts of a request's body that are read here. */
interface Body extends JsonObject {
  messages: JsonObject[];
  tools?: JsonObject[];
}

export interface Wire {
  keyOf(headers: IncomingHttpHeaders): unknown;
  error(status: number, message: string): JsonObject;
  /** Why the real API would refuse this request, if it would. */
  faultIn(body: Body, headers: IncomingHttpHeaders): string | undefined;
  read(body: Body): Prompt;
  /** The events of a reply: its content, and then either its ending or a failure. */
  stream(completion: Completion, body: Body): { content: string[]; ending: string[]; failure: string };
}

const halves = (text: string) => {
  const characters = [...text];
  const middle = characters.length >> 1;
  return [characters.slice(0, middle).join(""), characters.slice(middle).join("")].filter(Boolean);
};
const blocksOf = (content?: string | JsonObject[]): JsonObject[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
const textOf = (content?: string | JsonObject[]) =>
  blocksOf(content)
    .map(({ text = "" }) => text)
    .join("");

export const openai: Wire = {
  keyOf: (headers) => headers.authorization?.replace("Bearer ", ""),
  error: (status, message) => ({
    error: { message, type: status >= 500 ? "server_error" : "invalid_request_error", param: null, code: null },
  }),
  faultIn: ({ tools }) => (tools?.length === 0 ? "[] is too short - 'tools'" : undefined),
  read: ({ messages, tools = [] }) => ({
    provider: "openai",
    system: textOf(messages.find(({ role }) => role === "system")?.content),
    tools: tools.map((tool) => tool.function.name),
    messages: messages
      .filter(({ role }) => role !== "system")
      .map(({ role, content, tool_calls, tool_call_id }) => ({
        role,
        text: textOf(content),
        id: tool_call_id,
        calls: tool_calls?.map((call: JsonObject) => ({
          id: call.id,
          name: call.function.name,
          args: JSON.parse(call.function.arguments),
        })),
      })),
  }),
  stream({ text, calls, usage, cutOff }, { model, stream_options }) {
    const data = (value: unknown) => `data: ${JSON.stringify(value)}\n\n`;
    const chunk = (more: JsonObject) =>
      data({ id: "chatcmpl-1", object: "chat.completion.chunk", created: 1, model, ...more });
    const delta = (delta: JsonObject, finish_reason: string | null = null) =>
      chunk({ choices: [{ index: 0, delta, finish_reason }] });
    const counted = usage && {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output,
      prompt_tokens_details: { cached_tokens: usage.cached },
      cost: usage.cost,
    };
    return {
      content: [
        delta({ role: "assistant", content: "" }),
        ...halves(text).map((content) => delta({ content })),
        ...calls.flatMap(({ id, name, args }, index) => [
          delta({ tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] }),
          ...halves(args).map((part) => delta({ tool_calls: [{ index, function: { arguments: part } }] })),
        ]),
      ],
      ending: [
        delta({}, cutOff ? "length" : calls.length > 0 ? "tool_calls" : "stop"),
        counted && stream_options?.include_usage ? chunk({ choices: [], usage: counted }) : "",
        "data: [DONE]\n\n",
      ],
      failure: data(openai.error(500, "The server had an error")),
    };
  },
};

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

export const anthropic: Wire = {
  keyOf: (headers) => headers["x-api-key"],
  error: (status, message) => ({ type: "error", error: { type: ERROR_TYPES[status] ?? "api_error", message } }),
  faultIn({ max_tokens, messages, tools = [] }, headers) {
    const blocks = messages.flatMap(({ content }) => blocksOf(content));
    if (!headers["anthropic-version"]) return "anthropic-version: header is required";
    if (!max_tokens) return "max_tokens: Field required";
    if (blocks.some(({ type, text }) => type === "text" && !text.trim())) return "text blocks must be non-empty";
    if (blocks.some(({ type, input }) => type === "tool_use" && input?.constructor !== Object))
      return "tool_use.input: Input should be a valid dictionary";
    return tools.some(({ input_schema }) => input_schema.type !== "object")
      ? "input_schema.type: not 'object'"
      : undefined;
  },
  read: ({ system, messages, tools = [] }) => ({
    provider: "anthropic",
    system: textOf(system),
    tools: tools.map(({ name }) => name),
    messages: messages.flatMap<Prompt["messages"][number]>(({ role, content }) => {
      const blocks = blocksOf(content);
      const calls = blocks.flatMap(({ type, id, name, input }) =>
        type === "tool_use" ? { id, name, args: input } : [],
      );
      if (role === "assistant") return { role, text: textOf(blocks), calls: calls.length > 0 ? calls : undefined };
      return blocks.map((block) =>
        block.type === "tool_result"
          ? { role: "tool", text: textOf(block.content), id: block.tool_use_id }
          : { role, text: block.text },
      );
    }),
  }),
  stream({ text, calls, usage, cutOff }, { model }) {
    const event = (type: string, more?: JsonObject) => `event: ${type}\ndata: ${JSON.stringify({ type, ...more })}\n\n`;
    // This API always counts, and leaves what was cached out of its input.
    const { input, cached, output } = usage ?? { input: 0, cached: 0, output: 0 };
    const counted = { input_tokens: input - cached, cache_read_input_tokens: cached, cache_creation_input_tokens: 0 };
    const blocks = [
      ...(text
        ? [{ start: { type: "text", text: "" }, deltas: halves(text).map((text) => ({ type: "text_delta", text })) }]
        : []),
      ...calls.map(({ id, name, args }) => ({
        start: { type: "tool_use", id, name, input: {} },
        deltas: halves(args).map((partial_json) => ({ type: "input_json_delta", partial_json })),
      })),
    ];
    const message = { id: "msg_1", type: "message", role: "assistant", model, content: [], stop_reason: null };
    const stop_reason = cutOff ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn";
    return {
      content: [
        event("message_start", { message: { ...message, usage: { ...counted, output_tokens: 1 } } }),
        event("ping"),
        ...blocks.flatMap(({ start, deltas }, index) => [
          event("content_block_start", { index, content_block: start }),
          ...deltas.map((delta) => event("content_block_delta", { index, delta })),
          event("content_block_stop", { index }),
        ]),
      ],
      ending: [
        event("message_delta", { delta: { stop_reason, stop_sequence: null }, usage: { output_tokens: output } }),
        event("message_stop"),
      ],
      failure: event("error", anthropic.error(529, "Overloaded")),
    };
  },
};
