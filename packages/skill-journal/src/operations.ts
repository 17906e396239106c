import { isUtf8 } from "node:buffer";
import {
  hasMoreField,
  hasScope,
  type Invocation,
  isoTime,
  offsetField,
  operationsOn,
  PosternError,
  type Principal,
  pageFields,
  totalFields,
} from "@postern/core";
import { z } from "zod";
import { readPlainFile } from "./folder/skill-directory.js";
import type { Skill } from "./folder/skill-folder.js";
import { mainFileIn } from "./folder/skill-paths.js";
import type { SkillJournal } from "./journal.js";
import type { FileChange, Revision } from "./revisions.js";
import {
  createFields,
  deleteFields,
  SKILL_OPS,
  type SkillChange,
  skillChange,
  skillName,
  updateFields,
} from "./skill-fields.js";
import { searchSkills } from "./skill-search.js";

export interface SkillServices {
  skills: SkillJournal;
  agents: {
    /** Throws unless there is such an agent, and the principal may use it. */
    get(name: string, principal: Principal): { name: string };
    schedules?: { skillWarnings(only: { agent: string }): Promise<string[]> };
  };
}

const defineOperation = operationsOn<SkillServices>();

const agent = z.string().describe("The agent's name");
const revisionId = z.preprocess(
  (given) => (typeof given === "string" && /^\d+$/.test(given) ? Number(given) : given),
  z.int().positive(),
);

const skillView = z.object({
  name: z.string(),
  description: z.string(),
  version: z.string().nullable(),
  triggers: z.array(z.string()),
  requires_tools: z.array(z.string()),
  max_tool_rounds: z.int().nullable(),
  disable_model_invocation: z.boolean().describe("Only a person or a schedule may start it"),
  scope: z.enum(["agent", "global"]),
  path: z.string().describe("Within its folder of skills"),
});

const revisionView = z.object({
  revision_id: z.int(),
  transition_id: z.string(),
  at: z.string(),
  actor: z.string(),
  op: z.enum(SKILL_OPS).describe("What it did, a revert included"),
  skill: z.string(),
  previous_name: z.string().nullable(),
  reverts: z.int().nullable(),
  reverted_by: z.int().nullable(),
});

const writtenView = z.object({
  revision_id: z.int().describe("The last of its revisions"),
  transition_id: z.string(),
  revisions: z.array(revisionView),
  warnings: z.array(z.string()).optional().describe("Of schedules that are left without their skill"),
});

function skillViewOf(
  { folder, matter, body, file, etag, directory, ...skill }: Skill,
  { shared }: SkillJournal,
): z.output<typeof skillView> {
  return { ...skill, scope: folder === shared ? "global" : "agent" };
}

function revisionViewOf({ id, agent, at, ...revision }: Revision): z.output<typeof revisionView> {
  return { revision_id: id, at: isoTime(at), ...revision };
}

async function writtenViewOf(
  revisions: Revision[],
  { schedules }: SkillServices["agents"],
  writer: Principal,
): Promise<z.output<typeof writtenView>> {
  const { id, transition_id, agent } = revisions.at(-1) as Revision;
  const mayOrphan = revisions.some(({ op }) => op === "delete") && hasScope(writer, "schedules:read");
  const warnings = mayOrphan ? await schedules?.skillWarnings({ agent }) : undefined;
  return {
    revision_id: id,
    transition_id,
    revisions: revisions.map(revisionViewOf),
    ...(warnings?.length && { warnings }),
  };
}

async function apply(
  agent: string,
  changes: SkillChange[],
  { skills, agents }: SkillServices,
  { principal }: Invocation,
): Promise<z.output<typeof writtenView>> {
  return writtenViewOf(
    await skills.apply(agents.get(agent, principal).name, changes, principal.name),
    agents,
    principal,
  );
}

async function diffOf({ path, before, after }: FileChange, oldPath = path): Promise<string> {
  const [from, to] = [before ? `a/${oldPath}` : "/dev/null", after ? `b/${path}` : "/dev/null"];
  if ([before, after].some((file) => file && !isUtf8(file.bytes))) return `Binary files ${from} and ${to} differ\n`;
  const { createTwoFilesPatch } = await import("diff");
  const patch = createTwoFilesPatch(
    from,
    to,
    before?.bytes.toString() ?? "",
    after?.bytes.toString() ?? "",
    undefined,
    undefined,
    { timeout: 200 },
  );
  return patch?.replace(/^=+\n/, "") ?? `Files ${from} and ${to} differ in too many lines to show\n`;
}

/** Compares the Markdown files that two revisions left. */
function diffBetween(older: FileChange[], newer: FileChange[]): Promise<string> | string {
  const [from, to] = [mainFileIn(older, "after"), mainFileIn(newer, "after")];
  const path = to?.path ?? from?.path;
  return path === undefined ? "" : diffOf({ path, before: from?.after, after: to?.after }, from?.path);
}

/** The first edit of a global skill copies it, and is compared with the original as that is today. */
async function diffOfRevision({ op, skill }: Revision, files: FileChange[], journal: SkillJournal): Promise<string> {
  const copy = op === "update" && !mainFileIn(files, "before") ? mainFileIn(files, "after") : undefined;
  const original = copy && (await journal.list()).skills.find(({ name }) => name === skill);
  if (!copy || !original) return (await Promise.all(files.map((file) => diffOf(file)))).join("");
  return diffOf({ ...copy, before: readPlainFile(original.file, original.path) }, `global/${original.path}`);
}

/** So that a page of the longest descriptions that the format allows fits in one tool result. */
const AGENT_PAGE_SIZE = 20;

const BASE = "/api/v1/agents/{agent}";
const write = {
  scope: "skills:write",
  output: writtenView,
  cli: { arguments: ["agent", "name"], columns: ["revision_id", "transition_id"] },
} as const;

export const skillOperations = [
  defineOperation({
    name: "skills.list",
    description: "List an agent's skills, and the files that could not be read as skills.",
    scope: "skills:read",
    input: z.strictObject({
      agent,
      query: z.string().max(1000).optional().describe("Words to look for in names and descriptions"),
      limit: z.int().min(1).optional().describe("How many"),
      offset: offsetField,
    }),
    output: z.object({
      next_offset: z.int().optional().describe("If there are more"),
      ...totalFields,
      skills: z.array(skillView),
      warnings: z.array(z.string()),
    }),
    http: { method: "GET", path: `${BASE}/skills` },
    mcp: "skill_list",
    cli: { arguments: ["agent"], columns: ["name", "scope", "version", "triggers", "description"] },
    async handler({ agent, query, limit, offset }, { skills, agents }, { principal }) {
      const found = await skills.list(agents.get(agent, principal).name);
      const visible = found.skills.filter((skill) => !(principal.acting && skill.disable_model_invocation));
      const matches = query?.trim() ? searchSkills(visible, query) : visible;
      const end = offset + (limit ?? (principal.acting ? AGENT_PAGE_SIZE : matches.length));
      return {
        ...(end < matches.length && { next_offset: end }),
        total: matches.length,
        has_more: end < matches.length,
        skills: matches.slice(offset, end).map((skill) => skillViewOf(skill, skills)),
        warnings: found.problems,
      };
    },
  }),
  defineOperation({
    name: "skills.get",
    description: "Show a skill, with its instructions.",
    scope: "skills:read",
    input: z.strictObject({ agent, name: createFields.name }),
    output: skillView.extend({
      etag: z.string().describe("Identifies this version, for a later change"),
      body: z.string(),
    }),
    http: { method: "GET", path: `${BASE}/skills/{name}` },
    mcp: "skill_get",
    cli: { arguments: ["agent", "name"] },
    async handler({ agent, name }, { skills, agents }, { principal }) {
      const owner = agents.get(agent, principal).name;
      const skill = await skills.get(owner, name);
      if (principal.acting && skill.disable_model_invocation)
        throw new PosternError("denied", `Only a person can start the skill "${name}", with /${name}.`);
      await skills.markSeen(owner, skill, principal);
      return { ...skillViewOf(skill, skills), etag: skill.etag, body: skill.body };
    },
  }),
  defineOperation({
    name: "skills.create",
    description: "Write a new skill for an agent. It never overwrites.",
    ...write,
    input: z.strictObject({ agent, ...createFields }),
    http: { method: "POST", path: `${BASE}/skills`, status: 201 },
    mcp: "skill_create",
    handler: ({ agent, ...change }, services, call) => apply(agent, [{ op: "create", ...change }], services, call),
  }),
  defineOperation({
    name: "skills.update",
    description:
      "Change or rename a skill. What is not given stays. A global skill is changed in a copy of the agent's own.",
    ...write,
    input: z.strictObject({ agent, ...updateFields }),
    http: { method: "PATCH", path: `${BASE}/skills/{name}` },
    mcp: "skill_update",
    handler: ({ agent, ...change }, services, call) => apply(agent, [{ op: "update", ...change }], services, call),
  }),
  defineOperation({
    name: "skills.delete",
    description: "Delete an agent's own skill. A revert brings it back.",
    ...write,
    input: z.strictObject({ agent, ...deleteFields }),
    http: { method: "DELETE", path: `${BASE}/skills/{name}` },
    mcp: "skill_delete",
    handler: ({ agent, ...change }, services, call) => apply(agent, [{ op: "delete", ...change }], services, call),
  }),
  defineOperation({
    name: "skills.apply",
    description: "Make several changes to an agent's skills, in order, as one transition: all or none.",
    ...write,
    input: z.strictObject({
      agent,
      changes: z.array(skillChange).min(1).max(100).describe('Each has an "op": create, update, rename or delete'),
    }),
    http: { method: "POST", path: `${BASE}/skill-transitions`, status: 201 },
    mcp: "skill_apply",
    cli: { arguments: ["agent", "changes"] },
    handler: ({ agent, changes }, services, call) => apply(agent, changes, services, call),
  }),
  defineOperation({
    name: "skills.revert",
    description:
      "Undo a skill's last change, a whole transition or one revision; with none named, the agent's last transition. " +
      "A revert is itself a change, so a second one redoes. Only skill files are restored.",
    ...write,
    input: z.strictObject({
      agent,
      skill: skillName.optional().describe("Undo this skill's last change, even its deletion"),
      transition_id: z.string().optional().describe("Undo all of this transition, newest change first"),
      revision_id: revisionId.optional().describe("Undo this revision; safe to retry"),
      force: z.boolean().optional().describe("Restore the exact files, even over later changes"),
    }),
    http: { method: "POST", path: `${BASE}/skill-reverts`, status: 201 },
    mcp: "skill_revert",
    cli: { arguments: ["agent", "skill"], columns: ["revision_id", "transition_id"] },
    async handler({ agent, ...request }, { skills, agents }, { principal }) {
      const revisions = await skills.revert(agents.get(agent, principal).name, request, principal.name);
      return writtenViewOf(revisions, agents, principal);
    },
  }),
  defineOperation({
    name: "skills.history",
    description: "List the changes to an agent's skills, newest first, with who made each.",
    scope: "skills:read",
    input: z.strictObject({
      agent,
      skill: skillName.optional().describe("Only this skill, under its earlier names too"),
      ...pageFields(100, 10_000),
    }),
    output: z.object({ revisions: z.array(revisionView), has_more: hasMoreField }),
    http: { method: "GET", path: `${BASE}/skill-revisions` },
    mcp: "skill_history",
    cli: { arguments: ["agent", "skill"] },
    async handler({ agent, skill, limit, offset }, { skills, agents }, { principal }) {
      const end = offset + limit;
      const revisions = await skills.history(agents.get(agent, principal).name, skill, end + 1);
      return { revisions: revisions.slice(offset, end).map(revisionViewOf), has_more: revisions.length > end };
    },
  }),
  defineOperation({
    name: "skills.diff",
    description: "Show what one revision changed, or compare it with another.",
    scope: "skills:read",
    input: z.strictObject({
      agent,
      revision_id: revisionId.describe("The revision"),
      from: revisionId.optional().describe("Compare with the skill as this revision left it"),
    }),
    output: revisionView.extend({ diff: z.string() }),
    http: { method: "GET", path: `${BASE}/skill-revisions/{revision_id}` },
    mcp: "skill_diff",
    cli: { arguments: ["agent", "revision_id"] },
    async handler({ agent, revision_id, from }, { skills, agents }, { principal }) {
      const { name } = agents.get(agent, principal);
      const { revision, files } = await skills.revision(name, revision_id);
      const diff = from
        ? await diffBetween((await skills.revision(name, from)).files, files)
        : await diffOfRevision(revision, files, skills);
      return { ...revisionViewOf(revision), diff };
    },
  }),
] as const;
