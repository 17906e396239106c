import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import type { Logger } from "@postern/core";
import { endGroup } from "./process-group.js";
import { processTable } from "./process-table.js";

/**
 * Notes the members of each child's process group in a file, so that the next start can end what a killed gateway
 * left behind. A group is ended only if a noted process is still in it: its number alone may have been reused.
 */
export class OrphanTracker {
  readonly #file: string;
  readonly #logger: Logger;
  readonly #groups = new Map<number, string[]>();

  constructor(file: string, logger: Logger) {
    this.#file = file;
    this.#logger = logger;
  }

  async endOrphans(): Promise<void> {
    let noted: Set<string>;
    try {
      noted = new Set(readFileSync(this.#file, "utf8").split("\n"));
    } catch {
      return; // The last gateway left nothing.
    }
    const groups = new Set(processTable().flatMap(({ group, identity }) => (noted.has(identity) ? [group] : [])));
    if (groups.size > 0)
      this.#logger.warn({ groups: [...groups] }, "Ending upstreams left by a gateway that was killed");
    await Promise.all([...groups].map((group) => endGroup(group, 0)));
    this.#save();
  }

  add(leader: number): void {
    this.#groups.set(leader, []);
    this.scan(leader);
  }

  remove(group: number): void {
    if (this.#groups.delete(group)) this.#save();
  }

  /** Records the groups' current members, since a wrapper such as npx may exit before its own children do. */
  scan(only?: number): void {
    if (this.#groups.size === 0) return;
    const table = processTable(only);
    for (const group of only ? [only] : this.#groups.keys()) {
      this.#groups.set(
        group,
        table.flatMap((entry) => (entry.group === group ? [entry.identity] : [])),
      );
    }
    this.#save();
  }

  #save(): void {
    try {
      if (this.#groups.size === 0) rmSync(this.#file, { force: true });
      else {
        writeFileSync(`${this.#file}.new`, [...this.#groups.values()].flat().join("\n"), { mode: 0o600 });
        renameSync(`${this.#file}.new`, this.#file);
      }
    } catch (err) {
      this.#logger.warn({ err }, "The list of child processes can't be written");
    }
  }
}
