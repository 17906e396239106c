import { createInterface } from "node:readline";
import { messageOf, type Operation, PosternError } from "@postern/core";
import type { Json, JsonObject } from "@postern/mcp-wire";
import { operationNamed } from "@postern/server/operations";
import type { Command } from "commander";
import { groupOf, inputFrom, URL_OPTION } from "./command-input.js";
import { perform, performNamed } from "./gateway-client.js";
import { declareFields } from "./operation-commands.js";
import { printable } from "./table.js";
import { decideAtTerminal, showApproval } from "./watch-approvals.js";

const chat = operationNamed("chat");
const join = operationNamed("sessions.join");
const withOptionalMessage: Operation = { ...chat, input: chat.input.partial({ message: true }) };

const note = (text: string): void => console.error(printable(`  ${text}`).slice(0, 200));

/** Exits with 1 after a refused or cut reply, so that a script can tell. */
function withExitCode(result: Json): Json {
  const status = result.get("status")?.value;
  if (status === "refused" || status === "max_output_tokens") process.exitCode = 1;
  return result;
}

function costOf(result: Json): string {
  const { model, cost_usd, input_tokens, output_tokens } = result.value as JsonObject;
  return `${input_tokens} tokens in, ${output_tokens} out, ${cost_usd === null ? "cost unknown" : `$${cost_usd}`}; ${model}`;
}

/** Holds a conversation: the reply streams to standard output, and all else goes to standard error. */
async function converse(operation: Operation, input: JsonObject, url: string | undefined): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const lines = terminal[Symbol.asyncIterator]();
  terminal.on("SIGINT", () => process.exit(130));
  const ask = async (prompt: string): Promise<string | undefined> => {
    if (process.stdin.isTTY) terminal.setPrompt(prompt);
    if (process.stdin.isTTY) terminal.prompt();
    return (await lines.next()).value;
  };
  let midLine = false;
  const onEvent = async (event: Json): Promise<void> => {
    const { type, text, name, id, outcome, reason } = event.value as Record<string, string>;
    if (type === "text") process.stdout.write(printable(text ?? ""));
    else if (midLine) console.log();
    midLine = type === "text";
    if (type === "tool_call") note(`→ ${name} ${event.get("arguments")?.value}`);
    if (type === "tool_result" && outcome !== "ok") note(`← ${outcome}: ${text}`);
    if (type === "gap") note("Earlier output is left out. See it with: postern sessions messages");
    if (type === "conversation" && input.detach)
      note(`To come back: postern sessions join ${event.get("conversation_id")?.value}`);
    if (type === "warning") console.error(printable(`  Warning: ${text}`));
    if (type === "retry") note(`Asking again: ${reason}`);
    if (type !== "approval") return;
    // Only a local terminal is asked to approve: a key can't approve its own calls, and piped lines are chat messages.
    if (url || !process.stdin.isTTY) return note(`Waiting for a person to run: postern approvals approve ${id}`);
    const approval = await performNamed("approvals.show", { id }, url);
    showApproval(approval);
    await decideAtTerminal(approval, async (question) => (await ask(question)) ?? "", url);
  };
  /** Sends later messages to this conversation. A failed turn gives an id only if its conversation was stored. */
  const continueIn = (id: unknown): void => {
    if (id && !input.channel) input.conversation_id = id;
  };
  const say = async (message: unknown): Promise<void> => {
    const result = await perform(operation, operation === join ? input : { ...input, message }, url, onEvent).finally(
      () => {
        if (midLine) console.log();
        midLine = false;
      },
    );
    if (result.get("status")?.value === "idle") {
      const ended = result.get<{ error?: string }>("ended")?.value;
      note(
        `No turn is under way.${ended ? ` The last one ${ended.error ? `failed: ${ended.error}` : "replied:"}` : ""}`,
      );
      if (ended && !ended.error) console.log(printable(String(result.get("reply")?.value)));
      return;
    }
    if (input.message !== undefined) withExitCode(result);
    continueIn(result.get("conversation_id")?.value);
    note(`(${result.get("conversation_id")?.value}; ${costOf(result)})`);
  };

  try {
    if (operation === join || input.message !== undefined) return await say(input.message);
    for (let line = await ask("> "); line !== undefined; line = await ask("> ")) {
      if (line.trim() === "") continue;
      await say(line).catch((error: unknown) => {
        if (!process.stdin.isTTY || !(error instanceof PosternError)) throw error;
        console.error(printable(messageOf(error)));
        continueIn(Object(error.data).conversation_id);
      });
    }
  } finally {
    terminal.close();
  }
}

export function addChat(program: Command): void {
  const command = program
    .command("chat")
    .description("Talk to an agent, deciding its approvals as they come. With a message, send just that.");
  declareFields(command, withOptionalMessage);
  command
    .option("--url <url>", "Use a remote gateway, with the key in $POSTERN_KEY")
    .option("--json", "Print the result of one message as JSON")
    .action(async (_, { url = program.opts().url, json = program.opts().json }) => {
      const input = await inputFrom(command, withOptionalMessage);
      if (json) console.log(withExitCode(await perform(chat, input, url)).text);
      else await converse(chat, input, url);
    });

  const joining = groupOf(program, "sessions").command("join").description(join.description);
  declareFields(joining, join);
  joining
    .option(...URL_OPTION)
    .option("--json", "Print the turn so far as JSON, without waiting")
    .action(async (_, { url = program.opts().url, json = program.opts().json }) => {
      const input = await inputFrom(joining, join);
      if (json) console.log((await perform(join, input, url)).text);
      else await converse(join, input, url);
    });
}
