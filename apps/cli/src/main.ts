import { PosternError, VERSION } from "@postern/core";
import { Command } from "commander";
import { addAuditCommands } from "./audit-commands.js";
import { addChat } from "./chat.js";
import { URL_OPTION } from "./command-input.js";
import { addConnect } from "./connect.js";
import { addCompletion } from "./help/completion.js";
import { groupByTask } from "./help/task-groups.js";
import { addHomeCommands } from "./home-commands.js";
import { addOperations } from "./operation-commands.js";
import { addServe } from "./serve.js";
import { addStdio } from "./stdio.js";
import { printable } from "./table.js";
import { addWatchApprovals } from "./watch-approvals.js";
import { addWatchEval } from "./watch-eval.js";

const program = new Command("postern")
  .description("A self-hosted MCP gateway. Its home is $POSTERN_HOME, or ~/.postern.")
  .version(VERSION)
  .option(...URL_OPTION)
  .option("--json", "Print JSON")
  .enablePositionalOptions()
  .showHelpAfterError("Add --help for usage.");

addServe(program);
addChat(program);
addOperations(program, process.argv);
addWatchApprovals(program);
addWatchEval(program);
addAuditCommands(program);
addConnect(program);
addHomeCommands(program);
addStdio(program);
program
  .command("schema")
  .description("Print the JSON Schema of postern.toml, for editors.")
  .action(async () => console.log(JSON.stringify((await import("@postern/server")).configJsonSchema(), null, 2)));
addCompletion(program);
groupByTask(program);

// A reader such as `head` may leave before we are done.
process.stdout.on("error", () => process.exit());

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof PosternError ? `postern: ${printable(error.message)}` : error);
  process.exitCode = 1;
}
