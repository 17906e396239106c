// The skill drill's victim. It says what it finds, then writes until it is killed, saying what it is about to do and what is done.
import { writeSync } from "node:fs";
import { join } from "node:path";
import { defaultLimits, silentLogger } from "@postern/core";
import { type SkillChange, SkillJournal } from "@postern/skill-journal";
import { openSqliteStore } from "@postern/store";

const [home = "", writes = "0"] = process.argv.slice(2);
const store = openSqliteStore(join(home, "postern.db"));
const journal = await SkillJournal.open({ store, home, limits: defaultLimits(), logger: silentLogger });

/** Resolves once the drill has looked at the files, which it does while nothing is changing them. */
await new Promise((resolve) => {
  process.once("message", resolve);
  process.send?.("reconciled");
});
process.disconnect();

const say = (message: object): number => writeSync(1, `${JSON.stringify(message)}\n`);
const has = async (name: string): Promise<boolean> =>
  (await journal.list("default")).skills.some((skill) => skill.name === name);

for (let count = 0; count < Number(writes); count++) {
  const body = `${process.pid} ${count}`;
  const [name, new_name] = (await has("left")) ? ["left", "right"] : ["right", "left"];
  const changes: SkillChange[] = [
    { op: "update", name: "note", body },
    { op: "rename", name, new_name, body },
    (await has("extra")) ? { op: "delete", name: "extra" } : { op: "create", name: "extra", body },
  ];
  const reverts = count % 3 === 1;
  say({ intent: reverts ? "revert" : body });
  const [revision] = await (reverts
    ? journal.revert("default", {}, "drill")
    : journal.apply("default", changes, "drill"));
  say({ done: revision?.transition_id });
}
await store.close();
