// What the skill drill kills. It writes on, saying each time what it is about to do and when that is done.
import { once } from "node:events";
import { writeSync } from "node:fs";
import { join } from "node:path";
import { defaultLimits, silentLogger } from "@postern/core";
import { type SkillChange, SkillJournal, skillLimits } from "@postern/skill-journal";
import { openSqliteStore } from "@postern/store";

const [home = ""] = process.argv.slice(2);
await once(process, "message");
const store = openSqliteStore(join(home, "postern.db"));
const journal = await SkillJournal.open({ store, home, limits: defaultLimits(skillLimits), logger: silentLogger });

// The drill looks at the files while nothing is changing them.
process.send?.("reconciled");
const [writes] = await once(process, "message");
process.disconnect();

const say = (message: object): number => writeSync(1, `${JSON.stringify(message)}\n`);
const has = async (name: string): Promise<boolean> =>
  (await journal.list("default")).skills.some((skill) => skill.name === name);

for (let count = 0; count < writes; count++) {
  const body = `${process.pid} ${count}`;
  const [name, new_name] = (await has("left")) ? ["left", "right"] : ["right", "left"];
  const changes: SkillChange[] = [
    { op: "update", name: "note", body },
    { op: "rename", name, new_name, body },
    (await has("extra")) ? { op: "delete", name: "extra" } : { op: "create", name: "extra", body },
  ];
  const reverts = count > 0 && Math.random() < 0.4;
  say({ intent: reverts ? "revert" : body });
  const [revision] = await (reverts
    ? journal.revert("default", {}, "drill")
    : journal.apply("default", changes, "drill"));
  say({ done: revision?.transition_id });
}
await store.close();
