import { matcherFor, operationsOn, type ToolNames, toolMatcher, word } from "@postern/core";
import { z } from "zod";

const KINDS = ["server", "tool", "toolkit", "credential", "group", "virtual-server", "agent", "skill"] as const;

const dependentView = z.object({
  kind: z.enum([
    ...KINDS,
    "key",
    "person",
    "rule",
    "schedule",
    "channel",
    "function",
    "override",
    "connection",
    "client",
  ]),
  name: z.string(),
  through: z.string().describe("The setting that refers to it, and what that says"),
});

type Kind = (typeof KINDS)[number];
type Dependent = z.output<typeof dependentView>;

/** One setting that names other things. Tools are named by patterns, and so are the callers of a rule. */
export interface Reference extends Pick<Dependent, "kind" | "name"> {
  field: string;
  to: Kind | "caller";
  values: readonly string[];
}

/** What is about to be deleted or renamed. */
interface Referent {
  /** As references name it. */
  name: string;
  /** The tools that go with it. */
  tools?: readonly ToolNames[];
  /** How its tools' names begin, for a server that lists none at present. */
  prefixes?: readonly string[];
}

export interface DependentServices {
  /** Throws if there is no such thing. */
  referent(kind: Kind, name: string): Promise<Referent>;
  /** With an `agent`, only that one's schedules and skills. */
  references(agent: string | undefined): Promise<Reference[]>;
}

/** The references that would be left with less, or with nothing. A pattern for everything depends on no one thing. */
function dependentsOf(kind: Kind, { name, tools = [], prefixes = [] }: Referent, references: Reference[]): Dependent[] {
  const known = new Map<string, boolean>();
  const coversTool = (written: string): boolean => {
    const pattern = written.replace(/^!/, "");
    if (!known.has(pattern))
      known.set(
        pattern,
        prefixes.some((prefix) => pattern.startsWith(prefix)) ||
          (pattern !== "*" && tools.some(toolMatcher([pattern], "restrict"))),
      );
    return known.get(pattern) === true;
  };
  const coversCaller = (pattern: string): boolean =>
    pattern.startsWith(`${kind}:`) && pattern !== `${kind}:*` && matcherFor([pattern])(`${kind}:${name}`);
  return references.flatMap(({ field, to, values, ...dependent }) => {
    const matches =
      to === "tool" ? coversTool : to === "caller" ? coversCaller : (value: string) => to === kind && value === name;
    const found = values.filter(matches);
    return found.length > 0 ? [{ ...dependent, through: `${field}: ${found.join(", ")}` }] : [];
  });
}

export const dependentsOperation = operationsOn<DependentServices>()({
  name: "dependents",
  description: "List what refers to a thing, and so would be affected if it were deleted or renamed.",
  scope: "admin",
  input: z.strictObject({
    kind: word(KINDS).describe("What it is"),
    name: z.string().describe("Its name or id"),
    agent: z.string().optional().describe("For a skill: whose it is; by default any agent's"),
  }),
  output: z.object({ dependents: z.array(dependentView) }),
  http: { method: "GET", path: "/api/v1/dependents/{kind}/{name}" },
  cli: { arguments: ["kind", "name"] },
  handler: async ({ kind, name, agent }, { referent, references }) => ({
    dependents: dependentsOf(kind, await referent(kind, name), await references(kind === "skill" ? agent : undefined)),
  }),
});
