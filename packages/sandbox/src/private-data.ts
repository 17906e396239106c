import { hash } from "node:crypto";
import { existsSync, readdirSync, renameSync, rmdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { LaunchSpec } from "@postern/mcp-manager/launchers";

const DATA = "sandbox-data";

const folderName = ({ kind, name }: Pick<LaunchSpec, "kind" | "name">): string => `${kind}-${encodeURIComponent(name)}`;

/** Where a strict process's `$HOME` is kept. */
export function privateHomeOf(spec: LaunchSpec, home: string): string {
  // What a process fetches with one person's account must not be left where another person's process can read it.
  const person = spec.account?.user ? `user-${hash("sha256", spec.account.user).slice(0, 32)}` : "";
  return join(home, DATA, person, folderName(spec));
}

/** Renames a server's private homes, so that no later server gets them, and gives their new paths. Deletes empty ones. */
export function setPrivateHomesAside(name: string, home: string): string[] {
  const data = join(home, DATA);
  const people = existsSync(data) ? readdirSync(data).filter((entry) => entry.startsWith("user-")) : [];
  const folders = ["", ...people].map((person) => join(data, person, folderName({ kind: "server", name })));
  const time = new Date().toISOString().replaceAll(":", "");
  return folders.filter(existsSync).flatMap((folder) => {
    try {
      rmdirSync(folder);
      return [];
    } catch {
      const aside = join(dirname(folder), `removed-${time}-${basename(folder)}`);
      renameSync(folder, aside);
      return aside;
    }
  });
}
