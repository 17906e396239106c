import { randomBytes } from "node:crypto";
import * as nodeFileSystem from "node:fs/promises";
import { type Cancellation, type Logger, PosternError } from "@postern/core";
import type { Store } from "@postern/store";
import { Disk, type FileSystem } from "./folder/disk.js";
import type { SkillFolder } from "./folder/skill-folder.js";
import { sameBytes } from "./plan.js";
import type { Draft, FileChange, Revision, Revisions } from "./revisions.js";
import { SeenVersions } from "./seen-versions.js";

interface WriteAheadLogOptions {
  store: Store;
  revisions: Revisions;
  folderOf(agent: string): SkillFolder;
  logger?: Logger;
  fs?: FileSystem;
}

/** The net effect of several steps on each path. Writes come before removals, so that a rename never loses a skill. */
function netChanges(steps: FileChange[]): FileChange[] {
  const net = new Map<string, FileChange>();
  for (const step of steps) net.set(step.path, { ...(net.get(step.path) ?? step), after: step.after });
  const real = [...net.values()].filter(
    ({ before, after }) => !sameBytes(before, after) || before?.mode !== after?.mode,
  );
  return real.sort((a, b) => Number(!a.after) - Number(!b.after));
}

/**
 * Writes a transition whole or not at all: it stores the bytes before and after, changes the files, and then commits.
 * An uncommitted write is rolled back, at once or at the next start. The caller holds the lock on skills.
 */
export class WriteAheadLog {
  readonly #options: WriteAheadLogOptions;
  readonly #revisions: Revisions;
  readonly #disk: Disk;
  /** The agents whose files may be left half changed. */
  readonly #maybeHalfWritten = new Set<string>();

  constructor(options: WriteAheadLogOptions) {
    this.#options = options;
    this.#revisions = options.revisions;
    this.#disk = new Disk(options.fs ?? nodeFileSystem);
  }

  /** The agents with a write that an earlier process did not commit. */
  async findUnfinished(): Promise<string[]> {
    for (const { agent } of await this.#revisions.unsettled()) this.#maybeHalfWritten.add(agent);
    return [...this.#maybeHalfWritten];
  }

  /** If this throws, the files may be half changed until `rollBack`. */
  async write(agent: string, actor: string, drafts: Draft[], lost: Cancellation): Promise<Revision[]> {
    const folder = this.#options.folderOf(agent);
    this.#maybeHalfWritten.add(agent);
    const transition_id = `tr_${randomBytes(6).toString("hex")}`;
    const revisions = await this.#revisions.begin({ transition_id, agent, actor, at: Date.now() }, drafts);
    for (const change of netChanges(drafts.flatMap(({ files }) => files))) {
      if (!sameBytes(folder.read(change.path), change.before))
        throw new PosternError("conflict", `${change.path} was edited meanwhile. Try again.`);
      if (lost.reason) throw lost.reason;
      await this.#applyToDisk(folder, change);
    }
    await this.#revisions.settle(revisions, (db) => new SeenVersions(db).follow(agent, drafts, actor));
    this.#maybeHalfWritten.delete(agent);
    return revisions;
  }

  /** Undoes uncommitted revisions. Skips a file that differs from what they wrote, as it may have been edited since. */
  async rollBack(agent: string): Promise<void> {
    // Another replica may have been killed in the middle of a change.
    if (!this.#maybeHalfWritten.has(agent) && !this.#options.store.peers) return;
    const unsettled = await this.#revisions.unsettled(agent);
    const folder = this.#options.folderOf(agent);
    const steps: FileChange[] = [];
    for (const { id } of unsettled) steps.push(...(await this.#revisions.filesOf(id)));
    for (const { path, before, after } of netChanges(steps).reverse()) {
      try {
        if (sameBytes(folder.read(path), after))
          await this.#applyToDisk(folder, { path, before: after, after: before });
        await this.#disk.tidy(folder.root, path);
      } catch (error) {
        // A `PosternError` means that the path is no longer a plain file (a symlink, say). Skip it too.
        if (!(error instanceof PosternError)) throw error;
      }
    }
    if (unsettled.length > 0) await this.#revisions.discardUnsettled(agent);
    this.#maybeHalfWritten.delete(agent);
  }

  tryRollBack(agent: string): Promise<void> {
    return this.rollBack(agent).catch((err: unknown) =>
      this.#options.logger?.error({ err, agent }, "An unfinished change of skills will be rolled back later"),
    );
  }

  #applyToDisk({ root }: SkillFolder, { path, before, after }: FileChange): Promise<void> {
    return after ? this.#disk.write(root, path, after, before !== undefined) : this.#disk.remove(root, path);
  }
}
