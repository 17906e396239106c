// Times what Postern adds to a round of a model with 100 tools, and a search of many stored messages.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { silentLogger } from "@postern/core";
import { createGateway, defineTool, z } from "@postern/server";
import { openSqliteStore } from "@postern/store";
import { catalogueTools } from "./bench/fixture-tools.js";
import { onBody } from "./bench/framing.js";
import { reportMedian } from "./harness/timing.js";

const { values } = parseArgs({ options: { messages: { type: "string", default: "100000" } } });
const MESSAGES = Number(values.messages);
const ROUNDS = 10;
const TURNS = 40;

const tools = catalogueTools()
  .slice(0, 100)
  .map(({ name, description }) =>
    defineTool({
      name,
      description,
      input: z.object({ workspace: z.string(), id: z.string().optional(), limit: z.int().optional() }),
      effects: "read",
      handler: () => "Two open items.",
    }),
  );

/** Answers at once, with a tool call in all but a turn's last round. */
let requests = 0;
const model = createServer((request, response) =>
  onBody(request, () => {
    const call = {
      index: 0,
      id: `call_${++requests}`,
      type: "function",
      function: { name: tools[0]?.name, arguments: '{"workspace":"w"}' },
    };
    const last = requests % ROUNDS === 0;
    const choice = {
      delta: last ? { content: "Done." } : { tool_calls: [call] },
      finish_reason: last ? "stop" : "tool_calls",
    };
    const chunk = JSON.stringify({ choices: [choice], usage: { prompt_tokens: 100, completion_tokens: 10 } });
    response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${chunk}\n\ndata: [DONE]\n\n`);
  }),
);
await once(model.listen(0, "127.0.0.1"), "listening");

const home = mkdtempSync(join(tmpdir(), "postern-bench-"));
const provider = {
  name: "scripted",
  type: "openai",
  base_url: `http://127.0.0.1:${(model.address() as AddressInfo).port}/v1`,
} as const;
const config = {
  llm: { providers: [provider] },
  agents: [{ name: "default", llm_model: "m", tools: tools.map(({ name }) => name) }, { name: "idle" }],
};
const gateway = await createGateway({ home, tools, config, logger: silentLogger });

async function timeRounds(): Promise<string> {
  const times = [];
  let conversation = "";
  for (let turn = 0; turn < TURNS; turn++) {
    const started = performance.now();
    const { rounds, reply, conversation_id } = await gateway.run("chat", { message: "What is open?" });
    times.push((performance.now() - started) / ROUNDS);
    if (rounds !== ROUNDS - 1 || reply !== "Done.")
      throw new Error(`A turn ended after ${rounds} rounds with: ${reply}`);
    conversation = conversation_id;
  }
  const median = times.sort((a, b) => a - b)[TURNS / 2] as number;
  console.log(
    `A round with 100 tools, its tool call and the scripted model included: ${median.toFixed(2)} ms (goal 5 ms)`,
  );
  return conversation;
}

/** Forty words a message, some far commoner than others. */
async function fill(conversation: string): Promise<void> {
  const store = openSqliteStore(join(home, "postern.db"));
  const sql =
    "insert into messages (conversation_id, at, role, text, details, compacted) values (?, ?, 'user', ?, '{}', 0)";
  const wordAt = (at: number): string => `w${Math.floor(20_000 ** (((at * 2_654_435_761) % 1_000_003) / 1_000_003))}`;
  const textOf = (message: number): string =>
    Array.from({ length: 40 }, (_, at) => wordAt(message * 41 + at * at)).join(" ");
  await store.append(
    Array.from({ length: MESSAGES }, (_, at) => ({ sql, parameters: [conversation, Date.now(), textOf(at)] })),
  );
  await store.close();
}

try {
  await fill(await timeRounds());
  console.log(`session_search over ${MESSAGES} messages:`);
  const queries = {
    "A common word": "w1",
    "Three common words": "w1 w2 w3",
    "A phrase of common words": '"w2 w1"',
    "A rare word": "w19001",
    "An absent word": "nowhere",
  };
  for (const [label, query] of Object.entries(queries))
    await reportMedian(label, () => gateway.run("sessions.search", { query }), 50);
  // The worst case: every message has the word, and none is this agent's.
  await reportMedian(
    "A common word, of another agent",
    () => gateway.run("sessions.search", { query: "w1", agent: "idle" }),
    50,
  );
} finally {
  await gateway.close();
  model.close().closeAllConnections();
  rmSync(home, { recursive: true });
}
