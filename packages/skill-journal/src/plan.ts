import { PosternError, parseInput, suggest } from "@postern/core";
import type { Limits } from "./limits.js";
import type { Draft, FileChange, Revision, Step } from "./revisions.js";
import { type SkillChange, type SkillEdits, skillName } from "./skill-fields.js";
import { readSkill, writeSkill } from "./skill-file.js";
import { isReadme, type Skill, type SkillFolder, type StoredFile } from "./skill-folder.js";

const INVERSE = { create: "delete", delete: "create", update: "update", rename: "rename" } as const;

export const sameBytes = (a: StoredFile | undefined, b: StoredFile | undefined): boolean =>
  a && b ? a.bytes.equals(b.bytes) : a === b;

const folderOf = (path: string): string | undefined =>
  path.includes("/") ? path.slice(0, path.indexOf("/")) : undefined;
const isMainFile = (path: string): boolean => /^[^/]+(?:\.md|\/skill\.md)$/i.test(path);

/** Applies a transition's steps in memory, so that an invalid step stops it before anything is written. */
export class Plan {
  readonly drafts: Draft[] = [];
  readonly #own: SkillFolder;
  readonly #shared: ReadonlyMap<string, Skill>;
  readonly #limits: Limits;
  /** The files as the steps so far would leave them. */
  readonly #overlay = new Map<string, StoredFile | undefined>();
  /** The agent's own skills, from name to Markdown file. */
  readonly #paths: Map<string, string>;

  constructor(own: SkillFolder, shared: SkillFolder, limits: Limits) {
    this.#own = own;
    this.#shared = shared.scan().skills;
    this.#limits = limits;
    this.#paths = new Map([...own.scan().skills].map(([name, { path }]) => [name, path]));
  }

  change({ op, name, ...edits }: SkillChange): void {
    if (op === "create") {
      this.#checkFree(name, `${name}.md`);
      const file = this.#editedFile(undefined, { name, ...edits }, name);
      return this.#add({ op, skill: name }, [[`${name}.md`, file]]);
    }
    const { new_name: newName = name, ...rest } = edits as SkillEdits & { new_name?: string };
    const path = this.#paths.get(name);
    if (!path) return this.#override(name, op === "delete" || newName !== name ? undefined : rest);
    const files = this.#filesOf(path);
    const removals = files.map((file): [string, undefined] => [file, undefined]);
    if (op === "delete") return this.#add({ op, skill: name }, removals);
    if (newName === name)
      return this.#add({ op: "update", skill: name }, [[path, this.#editedFile(this.#read(path), rest, name)]]);

    const folder = folderOf(path);
    const moved = (file: string): string => (folder ? newName + file.slice(folder.length) : `${newName}.md`);
    this.#checkFree(newName, moved(path), path);
    const main = this.#editedFile(this.#read(path), { ...rest, name: newName }, newName);
    const additions = files.map((file): [string, StoredFile | undefined] => [
      moved(file),
      file === path ? main : this.#read(file),
    ]);
    this.#add({ op: "rename", skill: newName, previous_name: name }, [...removals, ...additions]);
  }

  /** Restores the exact bytes from before a revision. Whatever `force` overwrites is journaled with this step. */
  revert(revision: Revision, files: FileChange[], force: boolean): void {
    const { id, op, skill, previous_name } = revision;
    const changed = files.find(({ path, after }) => !sameBytes(this.#read(path), after));
    const restored = op === "create" ? undefined : (previous_name ?? skill);
    const holder = restored && this.#paths.get(restored);
    const rival = files.some(({ path }) => path === holder) ? undefined : holder;
    const obstacle = changed ? `${changed.path} has changed` : rival && `${rival} has taken the name "${restored}"`;
    if (obstacle && !force) {
      throw new PosternError(
        "conflict",
        `${obstacle} since revision ${id}, so nothing was reverted. "force" reverts all the same, and keeps what it overwrites in the journal.`,
      );
    }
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
    const folder = folderOf(skill.path);
    const paths = folder ? skill.folder.filesUnder(folder).map(({ path }) => path) : [skill.path];
    const taken = paths.find((path) => this.#read(path));
    if (taken) throw new PosternError("conflict", `${taken} already exists, and is not overwritten.`);
    const copy = (path: string): StoredFile | undefined =>
      path === skill.path ? this.#editedFile(skill.folder.read(path), edits, name) : skill.folder.read(path);
    this.#add(
      { op: "update", skill: name },
      paths.map((path) => [path, copy(path)]),
    );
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
    const inFolder = (): string[] => [
      ...this.#own.filesUnder(folder as string).map((file) => file.path),
      ...this.#overlay.keys(),
    ];
    return (
      folder ? [...new Set(inFolder())].filter((file) => folderOf(file) === folder || file === folder) : [path]
    ).filter((file) => this.#read(file));
  }

  #add(step: Pick<Step, "op" | "skill"> & Partial<Step>, writes: [path: string, file: StoredFile | undefined][]): void {
    const files = [...new Map(writes)].map(([path, after]) => ({ path, before: this.#read(path), after }));
    for (const { path, after } of files) this.#overlay.set(path, after);
    for (const [name, path] of this.#paths) if (files.some((file) => file.path === path)) this.#paths.delete(name);
    const main = files.find(({ path, after }) => after && isMainFile(path));
    if (main) this.#paths.set(step.skill, main.path);
    this.drafts.push({ previous_name: null, reverts: null, ...step, files });
  }
}
