import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { defaultLimits, silentLogger } from "@postern/core";
import { openSqliteStore } from "@postern/store";
import { sql } from "kysely";
import { onTestFinished } from "vitest";
import { SkillJournal } from "../../src/index.js";

/** The real calls, each announced to `step` first, which may throw. Nothing waits for the disk. */
function steppedFileSystem(step) {
  const stepped =
    (name, call) =>
    async (...args) => {
      step(name, ...args);
      return call(...args);
    };
  const open = (...args) => {
    const file = fs.openSync(...args);
    return {
      chmod: stepped("chmod", (mode) => fs.fchmodSync(file, mode)),
      sync: stepped("sync", () => {}),
      async writeFile(bytes) {
        fs.writeSync(file, bytes.subarray(0, 5));
        step("write");
        fs.writeSync(file, bytes.subarray(5));
      },
      close: async () => fs.closeSync(file),
    };
  };
  const plain = ["rename", "link", "rm", "mkdir", "rmdir"].map((name) => [name, stepped(name, fs[`${name}Sync`])]);
  return { ...Object.fromEntries(plain), open: stepped("open", open) };
}

/**
 * A journal on a real home, with `files` in the skills folder of the agent "a". Set `onStep` to hear of, or fail,
 * each change of a file and each query.
 */
export async function openJournal(files = {}) {
  const home = fs.mkdtempSync(join(tmpdir(), "postern-test-"));
  const root = join(home, "agents/a/skills");
  const real = openSqliteStore(join(home, "postern.db"));
  onTestFinished(async () => {
    await real.close();
    fs.rmSync(home, { recursive: true });
  });
  await sql`pragma synchronous = off`.execute(await real.tables({ owner: "test", migrations: [] }));
  const step = (...args) => world.onStep?.(...args);
  const plugin = {
    transformQuery({ node }) {
      step("query");
      return node;
    },
    transformResult: async ({ result }) => result,
  };
  const store = { ...real, tables: async (...args) => (await real.tables(...args)).withPlugin(plugin) };
  const world = {
    home,
    root,
    limits: defaultLimits(),
    onStep: undefined,
    journal: undefined,
    async restart() {
      const options = { store, home, limits: world.limits, logger: silentLogger, fs: steppedFileSystem(step) };
      world.journal = await SkillJournal.open(options);
    },
    put(added, folder = root) {
      for (const [path, text] of Object.entries(added)) {
        fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
        fs.writeFileSync(join(folder, path), text);
      }
    },
    /** Every file, hidden ones too. */
    files(folder = root, encoding = "utf8") {
      const paths = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }) : [];
      const plain = paths.filter((path) => fs.lstatSync(join(folder, path)).isFile());
      return Object.fromEntries(plain.map((path) => [path, fs.readFileSync(join(folder, path), encoding)]));
    },
    apply: (...changes) => world.journal.apply("a", changes, "ada"),
    revert: (request = {}) => world.journal.revert("a", request, "bob"),
    bodies: async (agent = "a") =>
      Object.fromEntries((await world.journal.list(agent)).skills.map(({ name, body }) => [name, body])),
  };
  world.put(files);
  await world.restart();
  return world;
}

export const create = (name, body = "new", more = {}) => ({ op: "create", name, body, ...more });
export const update = (name, body, more = {}) => ({ op: "update", name, body, ...more });
export const rename = (name, new_name) => ({ op: "rename", name, new_name });
export const remove = (name) => ({ op: "delete", name });
