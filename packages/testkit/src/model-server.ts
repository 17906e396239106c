import { sendJson, serveHttp } from "./loopback.js";
import { anthropic, openai } from "./model-wires.js";

export const PROVIDERS = ["openai", "anthropic"];
export const MODEL_KEY = "sk-scripted-0123456789";

const WIRES = { "/v1/chat/completions": openai, "/v1/messages": anthropic };

/** What both real APIs insist on. Gives the first fault. */
function faultIn({ messages, tools }) {
  const badName = tools.find((name) => !/^[\w-]{1,64}$/.test(name));
  if (badName !== undefined) return `the tool name "${badName}" is not valid`;
  if (new Set(tools).size < tools.length) return "tool names must be unique";
  if (messages[0]?.role !== "user") return "the first message must be the user's";
  const [open, seen] = [new Set(), new Set()];
  for (const message of messages) {
    if (message.role === "tool") {
      if (!open.delete(message.id)) return `the result for ${message.id} answers no open call`;
    } else if (open.size > 0) break;
    for (const { id } of message.calls ?? []) {
      if (seen.has(id) || !/^[\w-]+$/.test(id)) return `the call id "${id}" is repeated or not valid`;
      seen.add(id);
      open.add(id);
    }
  }
  return open.size > 0 ? `no result follows the calls ${[...open].join(", ")}` : undefined;
}

/**
 * A model provider on loopback that speaks OpenAI's and Anthropic's streaming wire formats.
 *
 * `script(request)` may be async. The request is `{ provider, model, system, tools, messages, said, round, results, body }`:
 * `tools` are names, `messages` are `{ role, text, calls?, id? }`, `said` is the user's last message, `round` counts
 * the assistant's messages since then, and `results` are the texts of the tool results since then.
 *
 * It gives a text, or `{ text, calls: [{ name, args, id }], usage: { input, cached, output, cost }, cutOff, broken }`,
 * or `{ status, headers, message }` for a refusal. `args` that are a string are sent as they are, `usage: null` sends
 * none, and `broken` is "drop" (the socket), "end" (the stream, early) or "error" (an error event).
 */
export async function serveModel(script) {
  const requests = [];
  /** Why each invalid request was refused. */
  const faults = [];
  let ids = 0;
  const { url } = await serveHttp(async ({ url, headers, body: text }, response) => {
    if (!text) return response.end(); // Its client left part of the way through.
    const wire = WIRES[url];
    if (!wire) return sendJson(response, { error: { message: `No route ${url}` } }, 404);
    const refuse = (status, message, more) => sendJson(response, wire.error(status, message), status, more);
    if (wire.keyOf(headers) !== MODEL_KEY) return refuse(401, `Incorrect API key provided: ${wire.keyOf(headers)}`);

    const body = JSON.parse(text);
    const read = wire.read(body);
    const fault = wire.faultIn(body, headers) ?? faultIn(read);
    if (fault) return faults.push(fault) && refuse(400, fault);
    const at = read.messages.findLastIndex(({ role }) => role === "user");
    const since = read.messages.slice(at + 1);
    const request = {
      ...read,
      model: body.model,
      body,
      said: read.messages[at].text,
      round: since.filter(({ role }) => role === "assistant").length,
      results: since.flatMap(({ role, text }) => (role === "tool" ? [text] : [])),
    };
    requests.push(request);

    const given = await script(request);
    const reply = typeof given === "string" ? { text: given } : given;
    if (reply.status) return refuse(reply.status, reply.message ?? "Refused by the script", reply.headers);
    const calls = (reply.calls ?? []).map(({ name, args = {}, id = `call_${++ids}` }) => ({
      id,
      name,
      args: typeof args === "string" ? args : JSON.stringify(args),
    }));
    const usage = reply.usage === null ? null : { input: 100, cached: 0, output: 10, ...reply.usage };
    const { content, ending, failure } = wire.stream({ text: "", ...reply, calls, usage }, body);
    response.writeHead(200, { "content-type": "text/event-stream" });
    await new Promise((written) => response.write(content.join(""), written));
    if (reply.broken === "drop") return response.socket?.end();
    response.end({ end: "", error: failure }[reply.broken] ?? ending.join(""));
  });
  return {
    url,
    requests,
    faults,
    /** An entry for `[[llm.providers]]`, named for its type. */
    provider: (type = "openai", more = {}) => ({
      name: type,
      type,
      base_url: `${url}/v1`,
      api_key: MODEL_KEY,
      ...more,
    }),
  };
}

/** A script that gives these replies in each turn, a round at a time, and then says "done". */
export const inRounds =
  (...replies) =>
  ({ round }) =>
    replies[round] ?? "done";

/** A reply that calls one tool. */
export const calling = (name, args) => ({ calls: [{ name, args }] });
