import type { LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import { messageOf } from "@postern/core";
import type { JsonObject } from "@postern/mcp-wire";
import { safeName } from "@postern/tool-registry";
import type { ToolCall, ToolMessage } from "../conversations/messages.js";
import { labelOf, type Model } from "./model.js";
import { adaptSchema } from "./tool-schema.js";
import { vendorOf } from "./vendors.js";

const JSON_STRING = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?/g;
/** How OpenAI, Anthropic and Gemini point at the tool that they refuse. */
const BY_NAME = /schema for (?:function|tool) ['"`]([\w-]+)/i;
const BY_INDEX = [
  /function_?declarations\[(\d+)\]/i,
  /\btools[.[](\d+)\]?\.(?:custom\.|function\.)?(?:input_schema|parameters|name|description)/,
];

/** Renames keys in the text, so that numbers keep their digits. */
function withKeys(call: ToolCall, renames: Map<string, string> | undefined): ToolCall {
  if (!renames) return call;
  const rename = (whole: string, key: string, colon?: string): string =>
    colon && renames.has(key) ? renames.get(key) + colon : whole;
  return { ...call, arguments: call.arguments.replace(JSON_STRING, rename) };
}

const offers = new WeakMap<object, Map<string, OfferedTools>>();

/** An agent's tools, as one model is offered them. */
export class OfferedTools {
  definitions: LanguageModelV3FunctionTool[] = [];
  /** Why each tool that can't be offered is left out, by name. */
  readonly leftOut = new Map<string, string>();
  /** By tool: from a key to its alias, and back. Both are JSON strings. */
  readonly #aliases = new Map<string, Map<string, string>>();
  readonly #realKeys = new Map<string, Map<string, string>>();

  /** The same list and model give the same offer, which remembers the tools that the provider has refused. */
  static of(tools: readonly LanguageModelV3FunctionTool[], model: Model): OfferedTools {
    const byModel = offers.get(tools) ?? new Map<string, OfferedTools>();
    const key = `${vendorOf(model)} ${labelOf(model)}`;
    const offer = byModel.get(key) ?? new OfferedTools(tools, model);
    offers.set(tools, byModel.set(key, offer));
    return offer;
  }

  private constructor(tools: readonly LanguageModelV3FunctionTool[], model: Model) {
    const vendor = vendorOf(model);
    const isResponses = vendor === "openai-responses" || vendor === "azure";
    // Any server but OpenAI's may have Claude or Gemini behind it.
    const dialect = { plainKeys: !isResponses, openApi: vendor === "google" || model.name.includes("gemini") };
    for (const tool of tools) {
      try {
        const { schema, aliases } = adaptSchema(tool.inputSchema as JsonObject, dialect);
        // Unless told, the Responses API makes a schema strict, and so its optional arguments required.
        this.definitions.push({ ...tool, inputSchema: schema, ...(isResponses && { strict: false }) });
        if (aliases.size === 0) continue;
        const pairs = [...aliases].map(([key, alias]) => [JSON.stringify(key), JSON.stringify(alias)] as const);
        this.#aliases.set(tool.name, new Map(pairs));
        this.#realKeys.set(tool.name, new Map(pairs.map(([key, alias]) => [alias, key])));
      } catch (error) {
        this.leftOut.set(tool.name, messageOf(error));
      }
    }
  }

  /** A stored call, as the model would have written it. */
  toModel(call: ToolCall): ToolCall {
    return withKeys(call, this.#aliases.get(call.name));
  }

  /** A result's text. An error names an argument, alone or in a path, as the model knows it. */
  textForModel({ name, text, outcome }: ToolMessage): string {
    const aliases = outcome === "rejected" || outcome === "error" ? this.#aliases.get(name) : undefined;
    if (!aliases) return text;
    const keys = [...aliases.keys()].map((key): string => JSON.parse(key)).sort((a, b) => b.length - a.length);
    const anyKey = keys.flatMap((key) => key.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&") || []).join("|");
    return anyKey
      ? text.replace(new RegExp(`(?<=^|[ .'"\`])(?:${anyKey})(?=[[.:'"\`])`, "g"), (key) => safeName(key))
      : text;
  }

  /** A call from the model, with the keys that its tool knows. */
  fromModel(call: ToolCall): ToolCall {
    return withKeys(call, this.#realKeys.get(call.name));
  }

  /** Leaves out the tool that a provider's refusal of the `sent` ones points at. False if it points at none. */
  leaveOutRefused(refusal: string, sent: readonly LanguageModelV3FunctionTool[]): boolean {
    const index = BY_INDEX.map((pattern) => pattern.exec(refusal)?.[1]).find(Boolean);
    const named = BY_NAME.exec(refusal)?.[1];
    const refused = sent.find(({ name }) => name === named) ?? sent[Number(index)];
    if (!refused) return false;
    this.leftOut.set(refused.name, refusal);
    this.definitions = this.definitions.filter((tool) => tool !== refused);
    return true;
  }
}
