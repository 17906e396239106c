import { httpUrl, suggest, TIERS, toolPattern, word } from "@postern/core";
import { z } from "zod";

const plainName = z
  .string()
  .max(64)
  .regex(/^[A-Za-z0-9]+(?:[_-][A-Za-z0-9]+)*$/, "use letters and digits, joined by - or _");

const perMillion = z.number().min(0);

const providerSchema = z.strictObject({
  name: plainName.describe("What agents call it"),
  type: word([
    "openai",
    "anthropic",
    "google",
    "openrouter",
    "azure",
    "ollama",
    "openai-responses",
    "openai-compatible",
  ]).describe('Its API. "openai" chooses by base_url, and is any OpenAI-compatible API at an unknown one'),
  base_url: httpUrl.optional().describe("By default the vendor's own"),
  api_key: z.string().optional().describe("Its key"),
  prices: z
    .record(
      z.string(),
      z.strictObject({
        input: perMillion,
        output: perMillion,
        cached_input: perMillion.optional(),
        cache_write: perMillion.optional(),
      }),
    )
    .default({})
    .describe("By model: dollars for a million tokens of input, output, cached_input and cache_write"),
});

const reasoningEffort = word(["none", "minimal", "low", "medium", "high", "xhigh", "max"]).optional();

const fallbackSchema = z.strictObject({
  provider: z.string().optional().describe("By default the agent's"),
  model: z.string().min(1).describe("The model"),
  reasoning_effort: reasoningEffort.describe("By default as the provider has it"),
});

const agentSchema = z.strictObject({
  name: plainName.describe("Its name, which is also its folder's"),
  llm_provider: z.string().optional().describe("By default the first provider"),
  llm_model: z.string().min(1).optional().describe("The model"),
  reasoning_effort: reasoningEffort.describe("How hard the model thinks; by default as the provider has it"),
  fallback_models: z.array(fallbackSchema).optional().describe("Tried in order during an outage or a rate limit"),
  session_tier: word(TIERS).default("supervised").describe("What it may do unasked"),
  groups: z.array(z.string()).default([]).describe("The groups whose tools, roles and limits it has too"),
  tools: z.array(toolPattern).default([]).describe("Its grants; * matches anything, and ! takes away"),
  roles: z.array(z.string()).default([]).describe("Its roles, for tools that have allowed_roles"),
  auto_approve_tools: z.array(z.string()).default([]).describe("Tools that it may call without approval"),
  supervisor: z.string().optional().describe("An agent that decides its ordinary writes"),
  persona_dir: z.string().optional().describe("A folder of Markdown files for its system prompt, from the home"),
  max_tool_rounds: z.int().min(1).default(25).describe("Rounds of tool calls in one turn"),
  max_context_tokens: z.int().min(1000).default(100_000).describe("Sent in one request; older turns are left out"),
  max_output_tokens: z.int().min(1).optional().describe("In one reply; by default as the provider has it"),
  max_tokens_per_turn: z.int().min(1).default(1_000_000).describe("Read and written in one turn"),
  max_cost_per_turn: z
    .number()
    .positive()
    .optional()
    .describe("Dollars in one turn. The model needs a known price. Unset, a turn stops at $5 of known cost"),
  max_cost_per_day: z.number().positive().optional().describe("Dollars in any 24 hours. The model needs a known price"),
  discovery: z
    .enum(["list", "search", "code"])
    .optional()
    .describe("How it finds and calls tools, as on a virtual server. Unset, max_listed_tools decides"),
  max_listed_tools: z.int().min(0).default(100).describe("With more granted than this, it finds them by search"),
});

const channelSchema = z.strictObject({
  name: plainName.describe("What schedules and chat call it"),
  agent: z.string().default("default").describe("The agent that answers in it"),
  conversation: z
    .string()
    .regex(/^[\w.:-]{1,100}$/)
    .optional()
    .describe("Its conversation's id; by default channel:NAME"),
  webhook: httpUrl.optional().describe("Where replies are posted"),
  format: word(["plain", "slack"]).default("plain").describe("The shape of what is posted"),
  secret: z.string().min(16).optional().describe("Signs each post, as Standard Webhooks describes"),
  chat_app: z.string().optional().describe("In place of a webhook: the [chat_apps] entry whose chat it is tied to"),
  chat_id: z.string({ error: "expected an id in quotes" }).optional().describe("The id of that chat"),
  members: z
    .record(z.string(), z.string())
    .optional()
    .describe("Who may talk there: the app's user id, and the person that it is. By default the app's approvers"),
});

export type ProviderConfig = z.output<typeof providerSchema>;
export type AgentConfig = z.output<typeof agentSchema>;
export type ChannelConfig = z.output<typeof channelSchema>;

/** The `[llm]`, `[[agents]]` and `[[channels]]` tables. With no agent there is a "default", which has no grants. */
export const agentsConfigFields = {
  llm: z.strictObject({ providers: z.array(providerSchema).default([]) }).prefault({}),
  agents: z
    .array(agentSchema)
    .prefault([])
    .transform((agents) => (agents.length > 0 ? agents : [agentSchema.parse({ name: "default" })])),
  channels: z.array(channelSchema).default([]),
};

export type AgentsConfig = z.output<z.ZodObject<typeof agentsConfigFields>>;

/** Checks that names are unique, and that every provider or agent that is referred to exists. */
export function checkAgentsConfig(
  { llm: { providers }, agents, channels }: AgentsConfig,
  context: z.RefinementCtx,
): void {
  const fault = (path: (string | number)[], message: string): void =>
    context.addIssue({ code: "custom", path, message });
  for (const [path, items] of [
    [["llm", "providers"], providers],
    [["agents"], agents],
    [["channels"], channels],
  ] as const) {
    const names = items.map(({ name }) => name.toLowerCase());
    for (const [at, name] of names.entries())
      if (names.indexOf(name) !== at) fault([...path, at, "name"], `"${name}" is used twice`);
  }
  const refers = (
    path: (string | number)[],
    name: string | undefined,
    what: string,
    among: { name: string }[],
  ): void => {
    const names = among.map((each) => each.name);
    if (name !== undefined && !names.includes(name))
      fault(path, `there is no ${what} "${name}".${suggest(name, names)}`);
  };
  for (const [at, { type, base_url }] of providers.entries())
    if (!base_url && (type === "azure" || type === "openai-compatible"))
      fault(["llm", "providers", at, "base_url"], `the type "${type}" needs one`);
  for (const [at, agent] of agents.entries()) {
    for (const [place, { provider }] of (agent.fallback_models ?? []).entries())
      refers(["agents", at, "fallback_models", place, "provider"], provider, "provider", providers);
    refers(["agents", at, "llm_provider"], agent.llm_provider, "provider", providers);
    refers(
      ["agents", at, "supervisor"],
      agent.supervisor,
      "other agent",
      agents.filter((other) => other !== agent),
    );
  }
  for (const [at, { agent, webhook, chat_app }] of channels.entries()) {
    refers(["channels", at, "agent"], agent, "agent", agents);
    if (webhook && chat_app) fault(["channels", at, "webhook"], "a channel has a webhook or a chat_app, not both");
  }
}

export function providerOf(agent: AgentConfig, { llm }: AgentsConfig): ProviderConfig | undefined {
  return llm.providers.find(({ name }) => name === (agent.llm_provider ?? name));
}

/** Each agent's `auto_approve_tools`, as auto-approve rules. */
export function standingRulesOf({ agents }: AgentsConfig): { caller: string; tools: string[] }[] {
  return agents.flatMap(({ name, auto_approve_tools: tools }) =>
    tools.length > 0 ? [{ caller: `agent:${name}`, tools }] : [],
  );
}
