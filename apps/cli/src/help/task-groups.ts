import type { Command } from "commander";

/** The headings of `postern --help`, and the commands under each, in order. */
const TASKS: Record<string, string> = {
  "Run the gateway:": "serve status doctor console reload",
  "Add tools:": "servers tools overrides toolkits virtual-servers credentials connections",
  "Connect clients:": "connect clients stdio authorizations oauth-clients",
  "Decide who may do what:": "keys groups invitations rules why dependents",
  "Watch and stop calls:": "approvals audit panic panic-status resume",
  "Run agents:": "chat agents sessions skills schedules channels chat-apps kv costs tasks eval",
  "Look after the home:": "backup restore export dependents db rotate-secret-key",
  "Set up your shell and editor:": "completion schema help",
};

/** Lists the commands by task, each with the first sentence of its description. One in no task comes last. */
export function groupByTask(program: Command): void {
  const places = Object.entries(TASKS).flatMap(([heading, names]) =>
    names.split(" ").map((name) => ({ heading, name })),
  );
  const rankOf = (command: Command): number => {
    const rank = places.findIndex(({ name }) => name === command.name());
    return rank < 0 ? places.length : rank;
  };
  program.commandsGroup(places.at(-1)?.heading ?? "").helpCommand("help [command]", "Show a command's help");
  for (const command of program.commands) {
    command.helpGroup(places[rankOf(command)]?.heading ?? "Other commands:");
    command.summary(command.description().replace(/\.( .*)?$/s, ""));
  }
  (program.commands as Command[]).sort((one, other) => rankOf(one) - rankOf(other));
}
