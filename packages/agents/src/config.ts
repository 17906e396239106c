import { z } from "zod";

const agentSchema = z.strictObject({
  name: z
    .string()
    .regex(/^[A-Za-z0-9]+(?:[_-][A-Za-z0-9]+)*$/, "use letters and digits, joined by - or _")
    .max(64)
    .describe("Its name, which is also its folder's"),
});

export type AgentConfig = z.output<typeof agentSchema>;

/** The `[[agents]]` tables. With none there is a "default", which has no grants. */
export const agentsSchema = z
  .array(agentSchema)
  .transform((agents) => (agents.length > 0 ? agents : [agentSchema.parse({ name: "default" })]))
  .superRefine((agents, context) => {
    const names = agents.map(({ name }) => name.toLowerCase());
    const twice = names.find((name, at) => names.indexOf(name) !== at);
    if (twice) context.addIssue(`two agents are named "${twice}"`);
  });
