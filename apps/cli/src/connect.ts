import { realpathSync } from "node:fs";
import { PosternError } from "@postern/core";
import { claudeDesktopSnippet, HOSTED_SNIPPETS, SNIPPETS, type Snippet } from "@postern/server/operations";
import { Argument, type Command } from "commander";
import { hasSignIn, publicUrl } from "./gateway-client.js";

const CLIENTS: Record<string, Snippet> = { ...SNIPPETS, ...HOSTED_SNIPPETS };
const PLACEHOLDER = "YOUR_KEY";

/** A desktop app does not get the shell's PATH, so both programs are named in full. */
export const ownCommand = (): [string, string] => [process.execPath, realpathSync(process.argv[1] as string)];

/** Such a client can only sign in, so it gets the URL in any case. */
function checkHosted(client: string, endpoint: string, key: string | undefined, canSignIn: boolean): void {
  if (key) throw new PosternError("invalid_input", `${client} takes no key, and has to sign in. Leave out --key.`);
  if (!canSignIn)
    console.error(
      `Warning: ${client} has to sign in, and this gateway was not found to offer that. Set oauth_server.enabled = true, unless your issuer lets ${client} register.`,
    );
  if (!endpoint.startsWith("https:"))
    console.error(`Warning: ${client} needs a public https URL. Set api.external_url.`);
}

async function connect(client: string, given: string | undefined, url: string | undefined): Promise<void> {
  const { place, signIn, text } =
    client === "claude-desktop" ? claudeDesktopSnippet(...ownCommand()) : (CLIENTS[client] as Snippet);
  const endpoint = `${await publicUrl(url)}/mcp`;
  // Many issuers let no client register, so with only `[auth.oidc]` it is a key that is sure to work.
  const [isHosted, canSignIn] = [client in HOSTED_SNIPPETS, !given && !!signIn && (await hasSignIn(url))];
  if (isHosted) checkHosted(client, endpoint, given, canSignIn);
  const key = given || (canSignIn || isHosted ? undefined : PLACEHOLDER);
  console.error(
    `${place}${key === PLACEHOLDER ? `, with a key from \`postern keys create\` in place of ${key}` : ""}:\n`,
  );
  console.log(text(endpoint, key));
  if (!key) console.error(`\n${signIn}\nYour browser then opens a page at which you sign in and allow the client.`);
}

export function addConnect(program: Command): void {
  program
    .command("connect")
    .description("Print what a client needs to reach this gateway.")
    .addArgument(new Argument("<client>").choices(Object.keys(CLIENTS)))
    .option("--key <key>", "Put this key in it, so that the client need not sign in")
    .option("--url <url>", "The gateway's address or MCP endpoint, in place of the local one's")
    .action((client: string, { key, url = program.opts().url }: { key?: string; url?: string }) =>
      connect(client, key, url),
    );
}
