import { appendFileSync, existsSync } from "node:fs";

/** Makes an empty file that only its owner can read. SQLite gives its side files the same mode. */
export function createPrivately(file: string): void {
  // Don't open an existing file: closing any descriptor of a file drops this process's locks on it.
  if (!existsSync(file)) appendFileSync(file, "", { mode: 0o600 });
}
