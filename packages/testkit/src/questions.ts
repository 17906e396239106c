import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";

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
};

/** Options for a client that answers every kind of question, and keeps them in `asked` and its notifications in `heard`. */
export function attentive(answers = {}) {
  const options = {
    asked: [],
    heard: [],
    capabilities: { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} },
    prepare(client) {
      client.fallbackNotificationHandler = async (notification) => void options.heard.push(notification);
      for (const [kind, { schema, request, answer }] of Object.entries(QUESTIONS)) {
        client.setRequestHandler(client instanceof OldClient ? schema : request.method, (question) => {
          options.asked.push(question);
          return question.params?.mode === "url" ? { action: "accept" } : (answers[kind] ?? answer);
        });
      }
    },
  };
  return options;
}
