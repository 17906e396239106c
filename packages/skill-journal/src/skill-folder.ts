import {
  type BigIntStats,
  closeSync,
  constants,
  existsSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
} from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { messageOf, PosternError } from "@postern/core";
import type { Limits } from "./limits.js";
import { readSkill, type SkillContent } from "./skill-file.js";

export interface Skill extends SkillContent {
  /** The Markdown file's path, relative to the skills folder: `name.md` or `name/SKILL.md`. */
  path: string;
  folder: SkillFolder;
}

export interface Contents {
  skills: ReadonlyMap<string, Skill>;
  /** The files that could not be read as skills, and why. */
  problems: string[];
}

export interface StoredFile {
  bytes: Buffer;
  mode: number;
}

/** The skills extension's limits on one skill. */
const MAX_FILES = 512;
const MAX_BYTES = 16 * 2 ** 20;
/** A file's timestamps may stay the same if it changes twice within one tick of the file system's clock. */
const CLOCK_TICK_MS = 50;

export const isReadme = (path: string): boolean => /^readme\.md$/i.test(path);

const refuse = (message: string): PosternError => new PosternError("conflict", message);

/** One folder of skills, as it is on disk. No link within it is ever followed. */
export class SkillFolder {
  readonly root: string;
  readonly #limits: Limits;
  #parsed = new Map<string, { stamp: string; skill: Skill | string }>();
  #last: Contents = { skills: new Map(), problems: [] };

  constructor(root: string, limits: Limits) {
    this.root = root;
    this.#limits = limits;
  }

  get last(): Contents {
    return this.#last;
  }

  /** Stats every file, and reads those that changed. Returns the same object as before if none did. */
  scan(): Contents {
    const parsed = new Map<string, { stamp: string; skill: Skill | string }>();
    for (const [path, fileName] of this.#candidates()) {
      const stamp = this.#stampOf(path);
      const known = this.#parsed.get(path);
      const fresh = stamp && known?.stamp === stamp ? known.skill : this.#load(path, fileName);
      const skill = known && isDeepStrictEqual(known.skill, fresh) ? known.skill : fresh;
      parsed.set(path, { skill, stamp });
    }
    const same =
      parsed.size === this.#parsed.size &&
      [...parsed].every(([path, { skill }]) => this.#parsed.get(path)?.skill === skill);
    this.#parsed = parsed;
    if (!same) this.#last = contentsOf([...parsed].map(([path, { skill }]) => [path, skill]));
    return this.#last;
  }

  /** Undefined if there is no such file. Throws if any part of the path is a symlink. */
  read(path: string): StoredFile | undefined {
    const steps = path.split("/");
    for (let depth = 1; depth < steps.length; depth++) {
      const folder = steps.slice(0, depth).join("/");
      if (this.#stat(folder)?.isDirectory() === false) throw refuse(`${folder} is a link or a file, and not a folder.`);
    }
    const stats = this.#stat(path);
    if (!stats) return undefined;
    if (!stats.isFile()) throw refuse(`${path} is not a plain file; links are not followed.`);
    if (stats.size > MAX_BYTES) throw new PosternError("too_large", `${path} is larger than 16 MiB.`);
    const descriptor = openSync(join(this.root, path), constants.O_RDONLY | constants.O_NOFOLLOW);
    try {
      return { bytes: readFileSync(descriptor), mode: Number(stats.mode) & 0o777 };
    } finally {
      closeSync(descriptor);
    }
  }

  /** Every file under a skill's own folder. */
  filesUnder(folder: string): { path: string; stamp: string }[] {
    const files: { path: string; stamp: string }[] = [];
    let bytes = 0n;
    const walk = (path: string): void => {
      const stats = this.#stat(path);
      if (stats?.isDirectory()) for (const name of readdirSync(join(this.root, path)).sort()) walk(`${path}/${name}`);
      else if (stats) {
        bytes += stats.size;
        if (files.push({ path, stamp: `${stats.ino} ${stats.ctimeNs}` }) > MAX_FILES || bytes > MAX_BYTES) {
          throw new PosternError("too_large", `${folder} holds more than ${MAX_FILES} files or 16 MiB.`);
        }
      }
    };
    walk(folder);
    return files;
  }

  #stat(path: string): BigIntStats | undefined {
    return lstatSync(join(this.root, path), { bigint: true, throwIfNoEntry: false });
  }

  /** A cache key that changes whenever the file does. Empty if the file is too fresh to tell, or can't be read. */
  #stampOf(path: string): string {
    try {
      const stats = this.#stat(path);
      const settled = stats && Date.now() - Number(stats.ctimeMs) >= CLOCK_TICK_MS;
      return settled ? `${stats.ino} ${stats.size} ${stats.ctimeNs} ${this.#limits.skill_size}` : "";
    } catch {
      return ""; // Reported when it is read.
    }
  }

  /** Each file that may be a skill, with the skill's default name. */
  #candidates(): [path: string, fileName: string][] {
    const entries = existsSync(this.root) ? readdirSync(this.root, { withFileTypes: true }) : [];
    return entries.flatMap((entry): [string, string][] => {
      const { name } = entry;
      if (name.startsWith(".") || isReadme(name)) return [];
      if (!entry.isDirectory())
        return /\.md$/i.test(name) || entry.isSymbolicLink() ? [[name, name.replace(/\.md$/i, "")]] : [];
      try {
        const main = readdirSync(join(this.root, name)).find((inner) => inner.toLowerCase() === "skill.md");
        return main ? [[`${name}/${main}`, name]] : [];
      } catch {
        return [[name, name]]; // Reported when it is read.
      }
    });
  }

  #load(path: string, fileName: string): Skill | string {
    try {
      const max = this.#limits.skill_size;
      if ((this.#stat(path)?.size ?? 0) > max) return `it is larger than limits.skill_size (${max} bytes)`;
      const file = this.read(path);
      return file ? { ...readSkill(file.bytes, fileName), path, folder: this } : "it has just been removed";
    } catch (error) {
      return messageOf(error);
    }
  }
}

/** Indexes skills by name. If two files claim a name, the file that is named after it wins. */
function contentsOf(files: [path: string, skill: Skill | string][]): Contents {
  const skills = new Map<string, Skill>();
  const problems = files.flatMap(([path, skill]) => (typeof skill === "string" ? [`${path}: ${skill}`] : []));
  const rank = ({ name, path }: Skill): string =>
    `${name} ${path === `${name}.md` ? 0 : path.startsWith(`${name}/`) ? 1 : 2} ${path}`;
  const readable = files.flatMap(([, skill]) => (typeof skill === "string" ? [] : [skill]));
  for (const skill of readable.sort((a, b) => (rank(a) < rank(b) ? -1 : 1))) {
    const winner = skills.get(skill.name);
    if (winner) problems.push(`${skill.path}: the name "${skill.name}" is taken by ${winner.path}`);
    else skills.set(skill.name, skill);
  }
  return { skills, problems };
}
