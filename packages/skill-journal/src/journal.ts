import {
  type Cancellation,
  completeLimits,
  type Logger,
  messageOf,
  PosternError,
  type Principal,
  parseInput,
  Serial,
  suggest,
} from "@postern/core";
import type { Store } from "@postern/store";
import type { Kysely } from "kysely";
import type { FileSystem } from "./folder/disk.js";
import { type Contents, type Skill, SkillFolder } from "./folder/skill-folder.js";
import { mainFileIn } from "./folder/skill-paths.js";
import { readSkill, type SkillContent } from "./format/skill-file.js";
import { type Limits, skillLimits } from "./limits.js";
import { Plan } from "./plan.js";
import { type FileChange, type Revision, Revisions, SKILL_SCHEMA, type Tables } from "./revisions.js";
import { type SeenSkill, SeenVersions } from "./seen-versions.js";
import { type SkillChange, skillChange } from "./skill-fields.js";
import { WriteAheadLog } from "./write-ahead-log.js";

export interface SkillJournalOptions {
  store: Store;
  /** Holds `skills/` and `agents/NAME/skills/`. */
  home: string;
  limits?: Partial<Limits>;
  logger?: Logger;
  fs?: FileSystem;
}

export interface RevertRequest {
  skill?: string | undefined;
  transition_id?: string | undefined;
  revision_id?: number | undefined;
  force?: boolean | undefined;
}

export interface AgentSkills {
  /** Sorted by name. An agent's own skill hides a global skill of the same name. */
  skills: Skill[];
  problems: string[];
}

/** A skill as plain data, with nothing that points at its files. */
export interface SkillSnapshot extends Omit<SkillContent, "matter"> {
  /** Whether it is an Agent Skills folder, and not a flat file. */
  is_folder: boolean;
}

export function snapshotOf({
  matter,
  path,
  file,
  etag,
  directory,
  folder,
  ...skill
}: SkillContent & Partial<Skill> & { path: string }): SkillSnapshot {
  return { ...skill, is_folder: path.includes("/") };
}

type RenameListener = (agent: string, from: string, to: string) => Promise<void>;

/**
 * Reads and changes skill files, with undo. Each change is a revision, and revisions made together are a transition.
 */
export class SkillJournal {
  readonly shared: SkillFolder;
  readonly #options: SkillJournalOptions;
  readonly #limits: Limits;
  readonly #revisions: Revisions;
  readonly #seen: SeenVersions;
  readonly #renameListeners: RenameListener[] = [];
  readonly #log: WriteAheadLog;
  readonly #folders = new Map<string, SkillFolder>();
  /** Serialises reads as well as writes, so that no read sees half of a transition. */
  readonly #serial = new Serial();

  static async open(options: SkillJournalOptions): Promise<SkillJournal> {
    const journal = new SkillJournal(options, await options.store.tables<Tables>(SKILL_SCHEMA));
    for (const agent of await journal.#log.findUnfinished())
      await journal.#serially(() => journal.#log.tryRollBack(agent));
    return journal;
  }

  private constructor(options: SkillJournalOptions, db: Kysely<Tables>) {
    this.#options = options;
    this.#limits = completeLimits(skillLimits, options.limits);
    this.#revisions = new Revisions(db);
    this.#seen = new SeenVersions(db);
    this.#log = new WriteAheadLog({
      ...options,
      revisions: this.#revisions,
      folderOf: (agent) => this.#folderOf(agent),
    });
    this.shared = new SkillFolder(options.home, "skills", this.#limits);
  }

  /** Reads the skills from disk, so that edits made by hand apply at once. Without an agent, only the global ones. */
  list(agent?: string): Promise<AgentSkills> {
    return this.#serially(async () => {
      const shared = this.shared.scan();
      const own = agent === undefined ? undefined : await this.#contentsOf(agent);
      return {
        skills: [...new Map([...shared.skills, ...(own?.skills ?? [])]).values()].sort((a, b) =>
          a.name < b.name ? -1 : 1,
        ),
        problems: [
          ...shared.problems.map((problem) => `skills/${problem}`),
          ...(own?.problems ?? []).map((problem) => `agents/${agent}/skills/${problem}`),
        ],
      };
    });
  }

  /** The agent's current skills, but with the skill that `revisionId` changed as it was just after that revision. */
  async listWith(agent: string, revisionId: number): Promise<SkillSnapshot[]> {
    const { revision, files } = await this.revision(agent, revisionId);
    const nameNow = await this.#revisions.nameToday(agent, revision.skill, revisionId);
    const main = mainFileIn(files, "after");
    const then = main?.after
      ? [{ ...readSkill(main.after.bytes, revision.skill), path: main.path }]
      : (await this.list()).skills.filter(({ name }) => name === revision.skill);
    const others = (await this.list(agent)).skills.filter(({ name }) => name !== nameNow && name !== revision.skill);
    return [...others, ...then].map(snapshotOf).sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** `name` if the agent has such a skill, or else what the skill that last had that name was renamed to. */
  async currentName(agent: string, name: string): Promise<string> {
    const [last] = await this.#revisions.find(agent, { skill: name, limit: 1 });
    if (last?.previous_name !== name || (await this.list(agent)).skills.some((each) => each.name === name)) return name;
    return this.#revisions.nameToday(agent, last.skill, last.id);
  }

  /** Calls `listener` after each rename, a reverted one included, before the write returns. */
  onRename(listener: RenameListener): void {
    this.#renameListeners.push(listener);
  }

  /** Remembers that the reader has seen this version: see `apply`. What a dry run reads, no real turn has seen. */
  async markSeen(agent: string, skill: SeenSkill, reader: Pick<Principal, "name" | "acting">): Promise<void> {
    if (!reader.acting?.dryRun) await this.#seen.record(agent, skill, reader.name);
  }

  async get(agent: string, name: string): Promise<Skill> {
    const { skills, problems } = await this.list(agent);
    const skill = skills.find((each) => each.name === name);
    if (skill) return skill;
    const broken = problems.find((problem) => {
      const path = problem.slice(0, problem.indexOf(": "));
      return [`skills/${name}`, `skills/${name}.md`, `/${name}/SKILL.md`].some((end) =>
        path.toLowerCase().endsWith(end.toLowerCase()),
      );
    });
    throw new PosternError(
      "not_found",
      broken ??
        `There is no skill "${name}".${suggest(
          name,
          skills.map((each) => each.name),
        )}`,
    );
  }

  /**
   * Makes the changes in order, as one transition: all or none. A change is refused if its `etag` is out of date or,
   * without one, if it replaces or deletes something that has changed since `actor` read it.
   */
  apply(agent: string, changes: readonly SkillChange[], actor: string): Promise<Revision[]> {
    return this.#write(agent, actor, async (plan) => {
      for (const change of changes.map((each) => parseInput(skillChange, each, "Invalid change of a skill"))) {
        await this.#seen.check(agent, change, plan.initial(change.name), actor);
        plan.change(change);
      }
    });
  }

  /**
   * Undoes one revision or one transition, newest step first, and keeps later changes to other lines. Returns the new
   * revisions that record the undo.
   */
  revert(agent: string, request: RevertRequest, actor: string): Promise<Revision[]> {
    const { force = false } = request;
    return this.#write(agent, actor, async (plan) => {
      const revisions = await this.#revisionsFor(agent, request);
      for (const revision of revisions)
        if (revision.reverted_by !== null) throw await this.#alreadyReverted(revision, request);
      const { mergeThreeWay } = await import("./three-way-merge.js");
      for (const revision of revisions) {
        const files = await this.#revisions.filesOf(revision.id);
        // Renames within the transition are undone by the steps before this one.
        const name = await this.#revisions.nameToday(agent, revision.skill, (revisions[0] as Revision).id);
        if (force || !plan.revertByMerge(revision, files, name, mergeThreeWay)) plan.revert(revision, files, force);
      }
    });
  }

  /** Newest first. A skill's history goes back through its renames. */
  history(agent: string, skill?: string, limit?: number): Promise<Revision[]> {
    return skill === undefined ? this.#revisions.find(agent, { limit }) : this.#revisions.lineage(agent, skill, limit);
  }

  async revision(agent: string, id: number): Promise<{ revision: Revision; files: FileChange[] }> {
    const [revision] = await this.#revisionsFor(agent, { revision_id: id });
    return { revision: revision as Revision, files: await this.#revisions.filesOf(id) };
  }

  close(): Promise<void> {
    return this.#serial.run(() => {});
  }

  #serially<Result>(work: (lost: Cancellation) => Promise<Result>): Promise<Result> {
    return this.#serial.run(() => this.#options.store.locks.with("skills", work));
  }

  #folderOf(agent: string): SkillFolder {
    if (!/^\w[\w-]*$/.test(agent))
      throw new PosternError("invalid_input", `"${agent}" can't name an agent's folder: use letters, digits, _ and -.`);
    const folder =
      this.#folders.get(agent) ?? new SkillFolder(this.#options.home, `agents/${agent}/skills`, this.#limits);
    this.#folders.set(agent, folder);
    return folder;
  }

  /** Scans the agent's own skills. If an unfinished change can't be rolled back, returns the last scan instead. */
  #contentsOf(agent: string): Promise<Contents> {
    const folder = this.#folderOf(agent);
    return this.#log.rollBack(agent).then(
      () => folder.scan(),
      (cause: unknown) => {
        const problem = `: an unfinished change can't be rolled back, so the files are not read: ${messageOf(cause)}`;
        return { skills: folder.last.skills, problems: [problem] };
      },
    );
  }

  /** The revisions that a revert request names, newest first. Throws if there are none. */
  async #revisionsFor(agent: string, { skill, transition_id, revision_id }: RevertRequest): Promise<Revision[]> {
    if ([skill, transition_id, revision_id].filter((given) => given !== undefined).length > 1) {
      throw new PosternError("invalid_input", "Give only one of skill, transition_id and revision_id.");
    }
    const [latest] = await this.#revisions.find(agent, { skill, transition_id, id: revision_id, limit: 1 });
    if (!latest) {
      const what = revision_id
        ? `revision ${revision_id}`
        : transition_id
          ? `transition ${transition_id}`
          : `change${skill ? ` to "${skill}"` : ""}`;
      throw new PosternError("not_found", `The journal of "${agent}" has no ${what}.`);
    }
    return skill === undefined && revision_id === undefined
      ? this.#revisions.find(agent, { transition_id: latest.transition_id })
      : [latest];
  }

  /** The error for a revision that was already reverted. It names the latest revert, which can be undone. */
  async #alreadyReverted(revision: Revision, { transition_id }: RevertRequest): Promise<PosternError> {
    let [last, undone] = [revision, false];
    while (last.reverted_by !== null)
      [last, undone] = [(await this.revision(revision.agent, last.reverted_by)).revision, !undone];
    const subject = transition_id
      ? `Revision ${revision.id} of the transition ${transition_id}`
      : `Revision ${revision.id}`;
    const next = `To ${undone ? "redo it" : "undo it again"}, revert revision ${last.id} (transition ${last.transition_id}).`;
    const data = { revision_id: last.id, transition_id: last.transition_id };
    return new PosternError("conflict", `${subject} has already been reverted, so nothing was changed. ${next}`, {
      data,
    });
  }

  async #write(agent: string, actor: string, fill: (plan: Plan) => Promise<void>): Promise<Revision[]> {
    const revisions = await this.#commit(agent, actor, fill);
    // The change holds whatever follows. Listeners run outside the lock, as they may read skills.
    try {
      for (const { previous_name, skill } of revisions)
        for (const listener of previous_name ? this.#renameListeners : [])
          await listener(agent, previous_name as string, skill);
    } catch (err) {
      this.#options.logger?.error({ err, agent }, "A skill was changed, but what refers to it could not be updated");
    }
    return revisions;
  }

  #commit(agent: string, actor: string, fill: (plan: Plan) => Promise<void>): Promise<Revision[]> {
    return this.#serially(async (lost) => {
      try {
        await this.#log.rollBack(agent);
        const plan = new Plan(this.#folderOf(agent), this.shared, this.#limits);
        await fill(plan);
        return await this.#log.write(agent, actor, plan.drafts, lost);
      } catch (cause) {
        // If the lock was lost, its next holder rolls the files back.
        if (!lost.reason) await this.#log.tryRollBack(agent);
        if (cause instanceof PosternError) throw cause;
        throw new PosternError(
          "unavailable",
          `The change could not be written, and does not hold: ${messageOf(cause)}`,
          { cause },
        );
      }
    });
  }
}
