import { setImmediate as nextTurn } from "node:timers/promises";
import { PosternError, type Principal, WORST_EFFECTS } from "@postern/core";
import { EMPTY_OBJECT, Json } from "@postern/mcp-wire";
import { GROUP_PREFIX } from "../rules/rule.js";
import type { Trial, TrialCall } from "../rules/trial.js";
import type { ApprovalServices } from "./define.js";

/** How many of the audit log's latest tool calls are searched for those that a rule covers. */
const MAX_CALLS_SEARCHED = 10_000;

const principalNamed = (name: string): Principal => ({ id: name, name, scopes: [], roles: [], tools: [] });

/** The key, person, agent or group member of that name, as it is now. A pattern or a name that has gone gives none. */
function principalCalled(name: string, services: ApprovalServices): Principal | undefined {
  try {
    return services.callersNamed(name)[0]?.principal;
  } catch (error) {
    if (PosternError.from(error).code === "not_found") return undefined;
    throw error;
  }
}

function toolNamed(name: string, { registry }: ApprovalServices): Pick<TrialCall, "tool" | "isToolKnown"> {
  const tool = registry.catalogue.tool(name);
  if (tool) return { tool, isToolKnown: true };
  return {
    tool: { name, names: [name], effects: WORST_EFFECTS, trust: "external", dangerous: false },
    isToolKnown: false,
  };
}

/** A call by `caller`, which is a name or "group:NAME" for any member of that group. */
export function givenCall(
  given: { caller: string; tool: string } & Pick<TrialCall, "arguments" | "at" | "tainted">,
  services: ApprovalServices,
): TrialCall {
  const { caller, tool, ...rest } = given;
  const groups = caller.startsWith(GROUP_PREFIX) ? [caller.slice(GROUP_PREFIX.length)] : [];
  const principal = principalCalled(caller, services) ?? { ...principalNamed(caller), groups };
  return { ...rest, ...toolNamed(tool, services), principal, isRecorded: false };
}

/** The audit log's calls that a rule covers, newest first. Callers are taken to be in the groups they are in now. */
export async function* recordedCalls(
  trial: Trial,
  filter: { since: number | undefined; viewer: Principal; tainted: boolean | undefined },
  services: ApprovalServices,
): AsyncGenerator<TrialCall> {
  const { since, viewer, tainted } = filter;
  const events = await services.audit.events({ category: ["tool_call"], since, viewer, limit: MAX_CALLS_SEARCHED });
  const principals = new Map<string, Principal>();
  for (const { at, name, actor, actor_id, person, groups, arguments: args } of events) {
    if (actor === null || actor_id === null) continue;
    const principal = principals.get(actor_id) ??
      services.keys.get(actor_id)?.principal ??
      principalCalled(actor, services) ?? {
        ...principalNamed(actor),
        user: person ?? undefined,
        groups: JSON.parse(groups ?? "[]"),
      };
    principals.set(actor_id, principal);
    const call = { ...toolNamed(name, services), principal, at, tainted, isRecorded: true };
    if (!trial.covers(call)) continue;
    yield { ...call, arguments: args === null ? EMPTY_OBJECT : Json.trusted(args) };
    // Each evaluation is bounded, but a thousand of them in a row could stall real calls.
    await nextTurn();
  }
}
