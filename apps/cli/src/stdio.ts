import type { Command } from "commander";
import { keyFromEnvironment, publicUrl } from "./gateway-client.js";

export function addStdio(program: Command): void {
  program
    .command("stdio")
    .description("Serve a client that speaks only stdio, by relaying to the gateway with the key in $POSTERN_KEY.")
    .option("--url <url>", "The gateway's address or MCP endpoint, in place of the local one's")
    .action(async ({ url = program.opts().url }: { url?: string }) => {
      const headers = { authorization: `Bearer ${keyFromEnvironment()}` };
      const { bridgeStdio } = await import("@postern/mcp-manager/stdio-bridge");
      await bridgeStdio({ url: `${await publicUrl(url)}/mcp`, headers, input: process.stdin, output: process.stdout });
    });
}
