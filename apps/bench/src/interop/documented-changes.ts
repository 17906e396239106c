import { marked, prefixed } from "./routes.js";
import type { Step } from "./session.js";

interface Item {
  name?: string;
  uri?: string;
  uriTemplate?: string;
  resource?: Item;
  execution?: { taskSupport?: string };
}

type Answer = Partial<
  Record<"tools" | "prompts" | "resources" | "resourceTemplates" | "contents" | "content", Item[]>
> & {
  uri?: string;
  messages?: { content: Item }[];
};

function markUris(item: Item): void {
  if (item.uri) item.uri = marked(item.uri);
  if (item.uriTemplate) item.uriTemplate = marked(item.uriTemplate);
  if (item.resource) markUris(item.resource);
}

/** A direct answer as Postern should relay it: changed only as docs/upstreams.md says. */
export function asRelayed(direct: Step["answer"]): Answer {
  const answer: Answer = structuredClone(direct);
  const { tools = [], prompts = [], resources = [], resourceTemplates = [], contents = [], content = [] } = answer;
  for (const item of [...tools, ...prompts]) item.name = prefixed(item.name as string);
  // Postern runs the task itself, and answers as for an ordinary call.
  for (const { execution } of tools) if (execution?.taskSupport) execution.taskSupport = "forbidden";
  const inMessages = answer.messages?.map((message) => message.content) ?? [];
  for (const item of [answer, ...resources, ...resourceTemplates, ...contents, ...content, ...inMessages])
    markUris(item);
  return answer;
}
