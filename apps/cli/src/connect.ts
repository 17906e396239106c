import { realpathSync } from "node:fs";
import { claudeDesktopSnippet, SNIPPETS } from "@postern/server/operations";
import { Argument, type Command } from "commander";
import { publicUrl } from "./gateway-client.js";

export function addConnect(program: Command): void {
  program
    .command("connect")
    .description("Print what a client needs to reach this gateway.")
    .addArgument(new Argument("<client>").choices(Object.keys(SNIPPETS)))
    .option("--key <key>", "Put this key in it", "YOUR_KEY")
    .option("--url <url>", "The gateway's address, in place of the local one's")
    .action(async (client: keyof typeof SNIPPETS, { key, url = program.opts().url }: { key: string; url?: string }) => {
      // A desktop app does not get the shell's PATH, so both programs are named in full.
      const { place, text } =
        client === "claude-desktop"
          ? claudeDesktopSnippet(process.execPath, realpathSync(process.argv[1] as string))
          : SNIPPETS[client];
      const snippet = text(`${await publicUrl(url)}/mcp`, key);
      console.error(
        `${place}${key === "YOUR_KEY" ? ", with a key from `postern keys create` in place of YOUR_KEY" : ""}:\n`,
      );
      console.log(snippet);
    });
}
