import { PosternError } from "@postern/core";
import { homeAt } from "@postern/server/operations";
import type { Command } from "commander";

/** Commands that work on the home's files, and so only on the gateway's host. */
export function addHomeCommands(program: Command): void {
  const add = (usage: string, description: string, parent: Command = program): Command =>
    parent
      .command(usage)
      .description(description)
      .hook("preAction", () => {
        if (program.opts().url)
          throw new PosternError("invalid_input", "This works only on the gateway's host, without --url.");
      });
  const server = (): Promise<typeof import("@postern/server")> => import("@postern/server");

  add("backup <folder>", "Copy the home into a new folder. The gateway may be running.")
    .option("--with-key", "Include secret.key, so that the backup alone opens every secret")
    .action(async (folder, { withKey = false }) => {
      await (await server()).backUp(homeAt().root, folder, { withKey });
      const caution = withKey
        ? "It has the secret key, so guard it as you do the home."
        : "It does not have the secret key, and can't be restored without it.";
      console.log(`Backed up to ${folder}. ${caution}`);
    });

  add(
    "restore <folder>",
    "Fill a new home from a backup. Put secret.key in the home first, unless the backup has it. A postern.toml there is kept.",
  )
    .option(
      "--keys-from <home>",
      "Revoke the keys that this home, or later backup, shows were revoked or rotated since. By default one is looked for",
    )
    .option("--no-keys-from", "Restore every key as it was, even one that has been revoked since")
    .action(async (folder, { keysFrom }) => {
      const { working, revoked, changed, checkedAgainst } = await (await server()).restore(homeAt().root, folder, {
        keysFrom,
      });
      console.log(`Restored into ${homeAt().root}. Access, rules and switches are as they were at the backup.`);
      if (changed.length > 0)
        console.log(`Check these, whose access was changed since in ${checkedAgainst}: ${changed.join(", ")}`);
      if (revoked.length > 0) console.log(`Revoked, as they have ended in ${checkedAgainst}: ${revoked.join(", ")}`);
      if (working.length === 0) return;
      console.log(`These keys work, with the secrets that they had at the backup: ${working.join(", ")}`);
      const compared = checkedAgainst
        ? `They were compared with ${checkedAgainst}.`
        : "No later record of them was read.";
      console.log(
        `${compared} End any that was revoked or rotated after that, before you serve: postern keys revoke NAME`,
      );
    });

  add(
    "copy",
    "Copy the home's SQLite database into the empty PostgreSQL one at database.url. Stop the gateway first.",
    program.command("db").description("Move to PostgreSQL."),
  )
    .option("--json", "Print each table's row count, as JSON")
    .action(async (_, command) => {
      const counts = await (await server()).copyDatabase(homeAt().root);
      const rows = Object.values(counts).reduce((sum, count) => sum + count, 0);
      const summary = `Copied ${rows} rows in ${Object.keys(counts).length} tables. The old file is now postern.db.copied.`;
      console.log(command.optsWithGlobals().json ? JSON.stringify(counts) : summary);
    });

  add(
    "rotate-secret-key",
    "Encrypt all that is stored under a new secret.key, or under $POSTERN_NEW_SECRET_KEY. Stop the gateway first.",
  ).action(async () => {
    const given = process.env.POSTERN_NEW_SECRET_KEY || undefined;
    const count = await (await server()).rotateSecretKey(homeAt().root, given);
    const next = process.env.POSTERN_SECRET_KEY
      ? "Set POSTERN_SECRET_KEY to the new key"
      : "Back up the new secret.key";
    console.log(
      `${count} ${count === 1 ? "value was" : "values were"} encrypted afresh. ${next}. Earlier backups need the old key.`,
    );
  });
}
