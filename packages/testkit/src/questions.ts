import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import type { AnyClient } from "./clients.js";
import type { Json, JsonObject } from "./json.js";

/** One question of each kind that a server can put to a client, and a client's answer to it. */
export const QUESTIONS = {
  elicitation: {
    schema: ElicitRequestSchema,
    request: {
      method: "elicitation/create",
      params: { message: "Who?", requestedSchema: { type: "object", properties: { name: { type: "string" } } } },
    },
    answer: { action: "accept", content: { name: "Ada" } },
  },
  sampling: {
    schema: CreateMessageRequestSchema,
    request: {
      method: "sampling/createMessage",
      params: { messages: [{ role: "user", content: { type: "text", text: "Why?" } }], maxTokens: 10 },
    },
    answer: { role: "assistant", model: "scripted", content: { type: "text", text: "Because." } },
  },
  roots: {
    schema: ListRootsRequestSchema,
    request: { method: "roots/list" },
    answer: { roots: [{ uri: "file:///projects/atlas" }] },
  },
} as const;

/** Options for a client that answers every kind of question, and keeps them in `asked` and its notifications in `heard`. */
export function attentive(answers: Record<string, JsonObject> = {}) {
  const options = {
    asked: [] as JsonObject[],
    heard: [] as JsonObject[],
    capabilities: { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} },
    prepare(client: AnyClient) {
      client.fallbackNotificationHandler = async (notification: JsonObject) => void options.heard.push(notification);
      for (const [kind, { schema, request, answer }] of Object.entries(QUESTIONS)) {
        const handler = (question: JsonObject): Json => {
          options.asked.push(question);
          return question.params?.mode === "url" ? { action: "accept" } : (answers[kind] ?? answer);
        };
        if (client instanceof OldClient) client.setRequestHandler(schema, handler);
        else client.setRequestHandler(request.method, handler);
      }
    },
  };
  return options;
}
