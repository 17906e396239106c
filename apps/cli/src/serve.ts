import { join } from "node:path";
import { messageOf, shellWord } from "@postern/core";
import type { Gateway } from "@postern/server";
import { homeAt, SNIPPETS } from "@postern/server/operations";
import type { Command } from "commander";
import { changeLines } from "./config-output.js";
import { ownCommand } from "./connect.js";
import { releaseMemoryWhenQuiet } from "./serving/release-memory.js";

const EXIT_GRACE_MS = 1000;

async function greeting(gateway: Gateway, listeningAt: string): Promise<string> {
  const { url, servers, keys, sign_in, emergency_stop } = await gateway.run("status", {});
  const isNew = keys === 0 && (await gateway.run("authorizations.list", {})).length === 0;
  // What npm has started may not be on the path.
  const postern = process.env.npm_command ? shellWord(process.argv[1] as string) : "postern";
  const steps = [
    servers === 0 && ["Add a server", `${postern} servers install @modelcontextprotocol/server-everything`],
    isNew &&
      sign_in && [
        "Sign your browser in, so that it can let clients connect",
        // The link makes its holder the operator, so it is kept out of logs.
        process.stdout.isTTY ? (await gateway.run("console", {})).url : `${postern} console`,
      ],
    isNew &&
      !sign_in && [
        "Make a narrow key",
        `${postern} keys create ide --scopes tools:call --tools 'mcp__${servers === 0 ? "everything" : "SERVER"}__*'`,
      ],
    isNew && ["Connect Claude Code", SNIPPETS["claude-code"].text(`${url}/mcp`, sign_in ? undefined : "YOUR_KEY")],
  ].filter((step) => step !== false);
  const next = steps.map(([title, command], index) => `\n  ${index + 1}. ${title}\n     ${command}\n`).join("");
  const stop = emergency_stop ? `The emergency stop is on, so no call will run. End it with: ${postern} resume\n` : "";
  // A client that signs in refuses metadata that names another address than the one that it was given.
  const outside = url === listeningAt ? "" : `Give clients this URL: ${url}/mcp\n`;
  return `Postern is serving MCP at ${listeningAt}/mcp\n${outside}Its home is ${homeAt().root}\nFor its console, run: ${postern} console\n${stop}${next && `\nNext, in another terminal:\n${next}`}`;
}

async function serve({ listen }: { listen?: string }): Promise<void> {
  const stopped = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, resolve);
  });
  // Whoever reads the log may go away, which is no reason to stop serving.
  process.stderr.on("error", () => {});
  // Middleware runs in this process, and a promise that it forgot to await must not end everyone's calls.
  process.on("unhandledRejection", (reason) =>
    console.error("A promise was rejected, and nothing awaited it:", reason),
  );
  const { createGateway } = await import("@postern/server");
  const gateway = await createGateway({ console: join(import.meta.dirname, "console"), command: ownCommand() });
  process.on("SIGHUP", () => {
    gateway.reloadOnSignal().then(
      ({ changes, warnings }) =>
        console.error([["Reloaded.", ...warnings].join(" "), ...changeLines(changes)].join("\n")),
      (error) => console.error(`Not reloaded, so the running configuration stays: ${messageOf(error)}`),
    );
  });
  try {
    console.log(await greeting(gateway, (await gateway.listen(listen)).url));
    releaseMemoryWhenQuiet();
    (await import("./serving/free-buffers.js")).freeBuffersEarly();
    await stopped;
  } finally {
    await gateway.close();
  }
}

export function addServe(program: Command): void {
  program
    .command("serve")
    .description("Run the gateway. SIGHUP reloads postern.toml; SIGTERM lets calls finish, then stops.")
    .option("--listen <host:port>", "Where to serve, in place of api.listen")
    // A timer or socket that middleware left open would keep the process alive.
    .action((options) => serve(options).finally(() => setTimeout(() => process.exit(), EXIT_GRACE_MS).unref()));
}
