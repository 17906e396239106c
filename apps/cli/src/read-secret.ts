import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { text } from "node:stream/consumers";

/** Prompts for a line without echoing it. With no terminal, reads standard input and drops its last line break. */
export async function readSecret(prompt: string): Promise<string> {
  if (!process.stdin.isTTY) return (await text(process.stdin)).replace(/\r?\n$/, "");
  process.stderr.write(prompt);
  const silent = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: silent, terminal: true });
  terminal.on("SIGINT", () => process.exit(130));
  try {
    // Ctrl-D rejects the question, and means that nothing was typed.
    return await terminal.question("").catch(() => "");
  } finally {
    terminal.close();
    process.stderr.write("\n");
  }
}
