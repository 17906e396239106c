import { hasScope, type Principal } from "@postern/core";
import { Json, type JsonObject, type ListKind } from "@postern/mcp-wire";
import skill from "../../judge-eval/SKILL.md";

const name = "judge-eval";
const description = /^description: (.*)$/m.exec(skill)?.[1];
const text = skill.replace(/^---.*?---\s*/s, "");

/** Offers the `judge-eval` skill as an MCP prompt, to keys that can read the queue. */
export const judgePrompt = {
  trust: "ours" as const,

  serves: (principal: Principal): boolean => hasScope(principal, "eval:read"),

  async list(_: Principal, kind: ListKind): Promise<JsonObject[]> {
    const runId = { name: "run_id", description: "The run to judge; by default every one", required: false };
    return kind === "prompts" ? [{ name, description, arguments: [runId] }] : [];
  },

  async request(_: Principal, method: string, params: JsonObject): Promise<Json<JsonObject> | undefined> {
    if (method !== "prompts/get" || params.name !== name) return undefined;
    const runId = Number.parseInt(Object(params.arguments).run_id, 10);
    const content = { type: "text", text: runId ? `${text}\nJudge the run with run_id ${runId}.` : text };
    return Json.of({ description, messages: [{ role: "user", content }] });
  },
};
