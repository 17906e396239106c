import type { Response, Task, Variant } from "./shapes.js";

const MASK = "[masked]";

/** A model often calls itself by its family or its maker, and not by its full name. */
const FAMILIES: Record<string, string[]> = {
  claude: ["anthropic"],
  gpt: ["chatgpt", "openai"],
  gemini: [],
  gemma: [],
  llama: [],
  qwen: [],
  mistral: [],
  deepseek: [],
  grok: ["xai"],
  kimi: [],
};

/** Every name that a run's variants go by. */
export function namesOf(variants: readonly Variant[]): string[] {
  return variants.flatMap(({ name, provider, model }) => [
    name,
    provider,
    model,
    model.replace(/^.*\/|:.*$/g, ""),
    ...Object.entries(FAMILIES).flatMap(([family, others]) =>
      model.toLowerCase().includes(family) ? [family, ...others] : [],
    ),
  ]);
}

/** Hides names in any letter case, however their parts are joined. A short one is hidden only as a word of its own. */
export function maskerFor(names: readonly string[]): (text: string) => string {
  const patterns = [...new Set(names)]
    .sort((a, b) => b.length - a.length)
    .flatMap((name) => {
      const parts = name.match(/\p{L}+|\p{N}+/gu)?.join("[-_ .:/]{0,2}");
      return parts ? [name.length > 8 ? parts : `(?:(?<![a-z0-9])|(?<=\\\\[nrt]))${parts}(?![a-z])`] : [];
    });
  const pattern = new RegExp(patterns.join("|") || "(?!)", "giu");
  return (text) => text.replace(pattern, MASK);
}

/** Each provider spaces its JSON in a way of its own. */
const compact = (json: string): string => json.replace(/("(?:[^"\\]|\\.)*")|\s+/gs, "$1");

// What a judge sees is built field by field, so that nothing added to a sample or a task can reach it unawares.

export function blindResponse({ response, tool_trace }: Response, mask: (text: string) => string): Response {
  return {
    response: mask(response).trim(),
    tool_trace: tool_trace.map((call) => ({
      tool: mask(call.tool),
      arguments: mask(compact(call.arguments)),
      outcome: call.outcome,
      result: mask(call.result),
    })),
  };
}

export function blindTask({ prompt, category, notes, history }: Task, mask: (text: string) => string): Task {
  return {
    prompt: mask(prompt),
    category: mask(category),
    notes: mask(notes),
    history: history.map(({ role, content }) => ({ role, content: mask(content) })),
  };
}
