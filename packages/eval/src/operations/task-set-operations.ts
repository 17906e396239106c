import {
  hasScope,
  isoTime,
  PosternError,
  type Principal,
  pageFields,
  pageOf,
  totalFields,
  totalOf,
} from "@postern/core";
import { z } from "zod";
import type { TaskSet } from "../tasks/task-sets.js";
import { defineOperation } from "./define.js";

const name = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, "use up to 64 letters, digits, _, . and -")
  .describe("The task set's name");

const setView = z.object({
  name: z.string(),
  size: z.int(),
  drawn_from: z.string().nullable().describe("The agent whose conversations it came from"),
  created_at: z.string(),
});

const taskView = z.object({
  prompt: z.string(),
  category: z.string(),
  notes: z.string(),
  history: z.array(z.object({ role: z.enum(["user", "assistant"]), content: z.string() })),
});

const viewOf = (set: TaskSet): z.output<typeof setView> => ({ ...set, created_at: isoTime(set.created_at) });

function checkReadsConversations(operation: string, principal: Principal): void {
  if (hasScope(principal, "sessions:read")) return;
  throw new PosternError(
    "forbidden",
    `${operation} also needs the scope "sessions:read", which the key "${principal.name}" lacks.`,
  );
}

export const taskSetOperations = [
  defineOperation({
    name: "tasks.import",
    description: "Make a task set from JSONL or CSV, with the fields prompt, category, notes and history.",
    scope: "eval:run",
    input: z.strictObject({ name, file: z.string().describe("The file") }),
    output: setView,
    http: { method: "POST", path: "/api/v1/eval/task-sets", status: 201 },
    cli: { arguments: ["name", "file"], files: ["file"] },
    writeOnly: ["file"],
    handler: async ({ name, file }, { evals }) => viewOf(await evals.taskSets.import(name, file)),
  }),
  defineOperation({
    name: "tasks.draw",
    description:
      "Make a task set from an agent's latest conversations, which judges will see. Needs sessions:read too.",
    scope: "eval:run",
    input: z.strictObject({
      name,
      agent: z.string().optional().describe("Whose conversations"),
      limit: z.int().min(1).max(1000).default(50).describe("How many"),
    }),
    output: setView.extend({ warnings: z.array(z.string()) }),
    http: { method: "POST", path: "/api/v1/eval/task-sets/draw", status: 201 },
    cli: { arguments: ["name"] },
    async handler({ name, agent, limit }, { evals }, { principal }) {
      checkReadsConversations("tasks.draw", principal);
      const set = await evals.taskSets.draw(name, agent, limit, principal);
      return {
        ...viewOf(set),
        warnings: ["Whoever judges a run of these tasks will see the conversations that they came from."],
      };
    },
  }),
  defineOperation({
    name: "tasks.list",
    description: "List task sets.",
    scope: "eval:run",
    input: z.strictObject({}),
    output: z.object({ task_sets: z.array(setView) }),
    http: { method: "GET", path: "/api/v1/eval/task-sets" },
    handler: async (_, { evals }, { principal }) => ({ task_sets: (await evals.taskSets.list(principal)).map(viewOf) }),
  }),
  defineOperation({
    name: "tasks.show",
    description: "Show a task set's tasks. One that was drawn from conversations needs sessions:read too.",
    scope: "eval:run",
    input: z.strictObject({ name, ...pageFields(50, 1000) }),
    output: setView.extend({ tasks: z.array(taskView), ...totalFields }),
    http: { method: "GET", path: "/api/v1/eval/task-sets/{name}" },
    cli: { arguments: ["name"] },
    async handler({ name, ...page }, { evals }, { principal }) {
      const set = await evals.taskSets.get(name, principal);
      if (set.drawn_from !== null) checkReadsConversations("tasks.show", principal);
      const tasks = await evals.taskSets.tasksOf(name, principal);
      return {
        ...viewOf(set),
        tasks: pageOf(tasks, page).map(({ marked_by, ...task }) => task),
        ...totalOf(tasks.length, page),
      };
    },
  }),
  defineOperation({
    name: "tasks.delete",
    description: "Delete a task set. Runs keep their own copies.",
    scope: "eval:run",
    input: z.strictObject({ name }),
    output: z.object({ deleted: z.string() }),
    http: { method: "DELETE", path: "/api/v1/eval/task-sets/{name}" },
    cli: { arguments: ["name"] },
    async handler({ name }, { evals }, { principal }) {
      await evals.taskSets.delete(name, principal);
      return { deleted: name };
    },
  }),
] as const;
