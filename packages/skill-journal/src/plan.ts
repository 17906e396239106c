import { posix } from "node:path";
import { PosternError, parseInput, suggest } from "@postern/core";
import { readPlainFile, type StoredFile } from "./folder/skill-directory.js";
import { isReadme } from "./folder/skill-discovery.js";
import type { Skill, SkillFolder } from "./folder/skill-folder.js";
import { folderOf, mainFileIn, movedPath } from "./folder/skill-paths.js";
import { readSkill, writeSkill } from "./format/skill-file.js";
import type { Limits } from "./limits.js";
import type { Draft, FileChange, Revision, Step } from "./revisions.js";
import { type SkillChange, type SkillEdits, skillName } from "./skill-fields.js";
import type { Conflict, mergeThreeWay } from "./three-way-merge.js";

const INVERSE = { create: "delete", delete: "create", update: "update", rename: "rename" } as const;

export const sameBytes = (a: StoredFile | undefined, b: StoredFile | undefined): boolean =>
  a && b ? a.bytes.equals(b.bytes) : a === b;

type Write = [path: string, file: StoredFile | undefined];

export const unseenVersion = (name: string): PosternError =>
  new PosternError(
    "conflict",
    `The skill "${name}" has changed since you read it, so nothing was saved. Get it again, and make your change to that version.`,
  );

const MAX_CONFLICTS_SHOWN = 5;

function notReverted(why: string): PosternError {
  const message = `${why}, so nothing was reverted. With force it reverts all the same, and keeps what it overwrites in the journal.`;
  return new PosternError("conflict", `${message} On a command line, add --force.`, {
    issues: [{ path: ["force"], message }],
  });
}

function describe({ line, lines: [first, ...rest] }: Conflict): string {
  if (first === undefined) return `lines deleted before line ${line}`;
  const start = JSON.stringify(first.length > 60 ? `${first.slice(0, 60)}…` : first);
  return rest.length > 0 ? `lines ${line} to ${line + rest.length} (from ${start})` : `line ${line} (${start})`;
}

/** Applies a transition's steps in memory, so that an invalid step stops it before anything is written. */
export class Plan {
  readonly drafts: Draft[] = [];
  readonly #own: SkillFolder;
  readonly #shared: ReadonlyMap<string, Skill>;
  /** Every skill that the agent has before the first step. */
  readonly #initial: ReadonlyMap<string, Skill>;
  readonly #limits: Limits;
  /** The files as the steps so far would leave them. */
  readonly #overlay = new Map<string, StoredFile | undefined>();
  /** The agent's own skills, from name to Markdown file. */
  readonly #paths: Map<string, string>;

  constructor(own: SkillFolder, shared: SkillFolder, limits: Limits) {
    this.#own = own;
    this.#shared = shared.scan().skills;
    this.#limits = limits;
    const { skills } = own.scan();
    this.#initial = new Map([...this.#shared, ...skills]);
    this.#paths = new Map([...skills].map(([name, { path }]) => [name, path]));
  }

  /** A skill as it was before the first step. */
  initial(name: string): Skill | undefined {
    return this.#initial.get(name);
  }

  change({ op, name, ...edits }: SkillChange): void {
    if (op === "create") {
      this.#checkFree(name, `${name}.md`);
      const file = this.#editedFile(undefined, { name, ...edits }, name);
      return this.#add({ op, skill: name }, [[`${name}.md`, file]]);
    }
    const { new_name: newName = name, etag, ...rest } = edits as SkillEdits & { new_name?: string; etag?: string };
    const seen = this.initial(name);
    if (etag !== undefined && seen && seen.etag !== etag) throw unseenVersion(name);
    const path = this.#paths.get(name);
    if (!path) return this.#override(name, op === "delete" || newName !== name ? undefined : rest);
    const files = this.#filesOf(path);
    if (op === "delete")
      return this.#add(
        { op, skill: name },
        files.map((file) => [file, undefined]),
      );
    if (newName === name)
      return this.#add({ op: "update", skill: name }, [[path, this.#editedFile(this.#read(path), rest, name)]]);

    const folder = folderOf(path);
    const newPath = folder ? posix.join(folder, "..", newName, posix.basename(path)) : `${newName}.md`;
    this.#checkFree(newName, newPath, path);
    const main = this.#editedFile(this.#read(path), { ...rest, name: newName }, newName);
    this.#add({ op: "rename", skill: newName, previous_name: name }, this.#move(path, newPath, main));
  }

  /**
   * Undoes an update or a rename of a skill that has changed since, by a three-way merge. `name` is what the skill is
   * called today. Returns false, having planned nothing, if it has not changed or can't be merged.
   * Throws, naming the lines, if the changes conflict.
   */
  revertByMerge(
    { id, op, skill, previous_name }: Revision,
    files: FileChange[],
    name: string,
    merge: typeof mergeThreeWay,
  ): boolean {
    const [from, to] = [mainFileIn(files, "before"), mainFileIn(files, "after")];
    const path = this.#paths.get(name);
    if (!from?.before || !to?.after || !path || (op === "update" ? from !== to : op !== "rename")) return false;
    if (files.every((file) => sameBytes(this.#read(file.path), file.after)) && name === skill) return false;
    if (name === skill ? path !== to.path : op === "rename") return false;
    const current = this.#read(path) as StoredFile;
    const conflicts: string[] = [];
    const bytes = merge(to.after.bytes, current.bytes, from.before.bytes, (each) => conflicts.push(describe(each)));
    if (conflicts.length > 0) {
      const more = conflicts.splice(MAX_CONFLICTS_SHOWN).length;
      const where = [...conflicts, ...(more > 0 ? [`and ${more} more`] : [])].join(", ");
      throw notReverted(`${path} has changed since revision ${id} where that revision changed it: ${where}`);
    }
    if (!bytes || !this.#isSkill(bytes, previous_name ?? name)) return false;
    const merged = { bytes, mode: current.mode };
    if (previous_name) {
      if (this.#paths.has(previous_name) || (from.path !== path && this.#filesOf(from.path).length > 0)) return false;
      this.#add({ op, skill: previous_name, previous_name: name, reverts: id }, this.#move(path, from.path, merged));
    } else this.#add({ op, skill: name, reverts: id }, [[path, merged]]);
    return true;
  }

  /** Restores the exact bytes from before a revision. Whatever `force` overwrites is journaled with this step. */
  revert(revision: Revision, files: FileChange[], force: boolean): void {
    const { id, op, skill, previous_name } = revision;
    const changed = files.find(({ path, after }) => !sameBytes(this.#read(path), after));
    const restored = op === "create" ? undefined : (previous_name ?? skill);
    const holder = restored && this.#paths.get(restored);
    const rival = files.some(({ path }) => path === holder) ? undefined : holder;
    const obstacle = changed ? `${changed.path} has changed` : rival && `${rival} has taken the name "${restored}"`;
    if (obstacle && !force) throw notReverted(`${obstacle} since revision ${id}`);
    const step = { op: INVERSE[op], skill: previous_name ?? skill, previous_name: previous_name && skill, reverts: id };
    const displaced = (rival ? this.#filesOf(rival) : []).map((path) => ({ path, before: undefined }));
    this.#add(
      step,
      [...displaced, ...files].map(({ path, before }) => [path, before]),
    );
  }

  /** Edits a global skill by copying it into this agent's folder, since other agents share the original. */
  #override(name: string, edits: SkillEdits | undefined): void {
    const skill = this.#shared.get(name);
    if (!skill)
      throw new PosternError(
        "not_found",
        `There is no skill "${name}".${suggest(name, [...this.#paths.keys(), ...this.#shared.keys()])}`,
      );
    if (!edits) {
      throw new PosternError(
        "conflict",
        `"${name}" is a global skill, which other agents use too. Delete or rename its file in the home's skills folder.`,
      );
    }
    // The copy goes at the top, however deep the original is in a collection.
    const { directory } = skill;
    const main = directory ? skill.path.split("/").slice(-2).join("/") : skill.path;
    const others = (directory?.listBounded() ?? []).map(
      ({ path }): Write => [`${folderOf(main)}/${path}`, directory?.read(path)],
    );
    const copies: Write[] = [...others, [main, this.#editedFile(readPlainFile(skill.file, skill.path), edits, name)]];
    const [taken] = copies.find(([path]) => this.#read(path)) ?? [];
    if (taken) throw new PosternError("conflict", `${taken} already exists, and is not overwritten.`);
    this.#add({ op: "update", skill: name }, copies);
  }

  /** The writes that move a skill's Markdown file, which becomes `main`, and the rest of its folder. */
  #move(from: string, to: string, main: StoredFile): Write[] {
    const files = this.#filesOf(from);
    return [
      ...files.map((file): Write => [file, undefined]),
      ...files.map((file): Write => [movedPath(file, from, to), file === from ? main : this.#read(file)]),
    ];
  }

  /** Whether merged bytes still make a skill of that name. Two edits may each have added the same key, say. */
  #isSkill(bytes: Buffer, name: string): boolean {
    try {
      return bytes.length <= this.#limits.skill_size && readSkill(bytes, name).name === name;
    } catch {
      return false;
    }
  }

  #editedFile(file: StoredFile | undefined, edits: SkillEdits, name: string): StoredFile {
    const bytes = writeSkill(file?.bytes, edits);
    if (bytes.length > this.#limits.skill_size) {
      throw new PosternError(
        "too_large",
        `"${name}" would be larger than limits.skill_size (${this.#limits.skill_size} bytes).`,
      );
    }
    try {
      readSkill(bytes, name);
    } catch (error) {
      const { code, message } = PosternError.from(error);
      throw new PosternError(code, `"${name}" could not be read back: ${message}`);
    }
    return { bytes, mode: file?.mode ?? 0o600 };
  }

  /** Throws if the name (ignoring case, as many disks do) or path is taken. `own` is the file being renamed. */
  #checkFree(name: string, path: string, own?: string): void {
    parseInput(skillName, name, `"${name}" is not a valid name`);
    if (isReadme(path))
      throw new PosternError("invalid_input", `${path} is never read as a skill. Choose another name.`);
    const holder = [...this.#paths.keys(), ...this.#shared.keys()].find(
      (other) => other.toLowerCase() === name.toLowerCase(),
    );
    if (holder)
      throw new PosternError("conflict", `There is already a skill "${holder}". Update it, or choose another name.`);
    const [taken] = path === own ? [] : this.#filesOf(path);
    if (taken) throw new PosternError("conflict", `${taken} already exists, and is not overwritten.`);
  }

  #read(path: string): StoredFile | undefined {
    if (!this.#overlay.has(path)) this.#overlay.set(path, this.#own.read(path));
    return this.#overlay.get(path);
  }

  /** The existing files of the skill whose Markdown file is, or would be, at `path`. */
  #filesOf(path: string): string[] {
    const folder = folderOf(path);
    const inFolder = (): string[] => [...this.#own.filesUnder(folder as string), ...this.#overlay.keys()];
    return (folder ? [...new Set(inFolder())].filter((file) => `${file}/`.startsWith(`${folder}/`)) : [path]).filter(
      (file) => this.#read(file),
    );
  }

  #add(step: Pick<Step, "op" | "skill"> & Partial<Step>, writes: Write[]): void {
    const files = [...new Map(writes)].map(([path, after]) => ({ path, before: this.#read(path), after }));
    for (const { path, after } of files) this.#overlay.set(path, after);
    for (const [name, path] of this.#paths) if (files.some((file) => file.path === path)) this.#paths.delete(name);
    const main = mainFileIn(files, "after");
    if (main) this.#paths.set(step.skill, main.path);
    this.drafts.push({ previous_name: null, reverts: null, ...step, files });
  }
}
