import { appendFileSync, existsSync } from "node:fs";

/** Makes an empty file that only its owner can read. SQLite gives its side files the same mode. */
export function createPrivately(file: string): void {
  // Closing any descriptor of a file drops this process's locks on it, so an existing one is left to SQLite alone.
  if (!existsSync(file)) appendFileSync(file, "", { mode: 0o600 });
}
