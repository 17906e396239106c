// Kills a process that is writing skills, again and again, and checks after each restart that no acknowledged write
// was lost and that no other was left half done.
import { deepStrictEqual, ok } from "node:assert";
import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { openSqliteStore } from "@postern/store";
import { programPath } from "./harness/checkout.js";

interface State {
  body: string;
  folder: "left" | "right";
  extra: boolean;
}

const { values } = parseArgs({ options: { kills: { type: "string", default: "50" } } });
const KILLS = Number(values.kills);
const MAX_WRITES = 1000;

function filesOf({ body, folder, extra }: State): Record<string, string> {
  return {
    "note.md": `\uFEFF+++\r\nname = "note" # by hand\r\n+++\r\n${body}`,
    [`${folder}/SKILL.md`]: `---\nname: ${folder}\n---\n${body}`,
    [`${folder}/scripts/run.sh`]: "true\n",
    ...(extra && { "extra.md": `+++\nname = "extra"\n+++\n\n${body}` }),
  };
}

const home = mkdtempSync(join(tmpdir(), "postern-drill-"));
const root = join(home, "agents/default/skills");
const onDisk = (): Record<string, string> =>
  Object.fromEntries(
    readdirSync(root, { recursive: true, encoding: "utf8" })
      .filter((path) => statSync(join(root, path)).isFile())
      .map((path) => [path, readFileSync(join(root, path), "utf8")]),
  );

/** The state after each transition that counts. */
const states: State[] = [{ body: "first", folder: "left", extra: false }];
const acknowledged: string[] = [];
let unanswered: string | undefined;
let [halfDone, heldAnyway] = [0, 0];

function advance(intent: string): void {
  const { folder, extra } = states.at(-1) as State;
  const changed: State = { body: intent, folder: folder === "left" ? "right" : "left", extra: !extra };
  states.push(intent === "revert" ? (states.at(-2) as State) : changed);
}

const store = openSqliteStore(join(home, "postern.db"));
const db = await store.tables<{ skill_revisions: { transition_id: string; settled: number } }>({
  owner: "drill",
  migrations: [],
});
const transitions = async (settled: number): Promise<Set<string>> => {
  const rows = db.selectFrom("skill_revisions").select("transition_id").where("settled", "=", settled);
  return new Set((await rows.execute()).map((row) => row.transition_id));
};

/** A write that got no answer may hold or not, but the journal and the files must agree. */
async function check(): Promise<void> {
  const recorded = await transitions(1);
  for (const id of acknowledged) ok(recorded.has(id), `The acknowledged transition ${id} is not in the journal.`);
  if (unanswered && recorded.size === states.length) {
    advance(unanswered);
    heldAnyway++;
  }
  unanswered = undefined;
  deepStrictEqual([recorded.size, onDisk()], [states.length - 1, filesOf(states.at(-1) as State)]);
}

const startWriter = (): ChildProcess =>
  fork(programPath("skill-writer"), [home], { stdio: ["ignore", "pipe", "inherit", "ipc"] });

/** Loads its code during the round before its own. */
let next = startWriter();

/** Has a writer open the journal, checks what it has reconciled, and kills it some time after its first write. */
async function round(writes: number): Promise<void> {
  const child = next;
  next = startWriter();
  const ended = once(child, "exit");
  try {
    child.send("open");
    await Promise.race([once(child, "message"), ended]);
    await check();
    child.send(writes);
    const started = performance.now();
    const before = acknowledged.length;
    for await (const line of createInterface({ input: child.stdout as NodeJS.ReadableStream })) {
      const { intent, done } = JSON.parse(line);
      if (done) {
        acknowledged.push(done);
        advance(unanswered as string);
        if (acknowledged.length === before + 1)
          setTimeout(() => child.kill("SIGKILL"), Math.random() * (performance.now() - started));
      }
      unanswered = intent;
    }
    deepStrictEqual(await ended, writes > 0 ? [null, "SIGKILL"] : [0, null]);
    halfDone += (await transitions(0)).size;
  } finally {
    child.kill("SIGKILL");
  }
}

try {
  for (const [path, text] of Object.entries(filesOf(states[0] as State))) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  for (let kill = 0; kill < KILLS; kill++) await round(MAX_WRITES);
  await round(0);
  console.log(`${KILLS} kills: none of ${acknowledged.length} acknowledged writes was lost.`);
  console.log(`${halfDone} writes were cut short and rolled back; ${heldAnyway} were whole but had not been answered.`);
} finally {
  next.kill("SIGKILL");
  await store.close();
  rmSync(home, { recursive: true, force: true });
}
