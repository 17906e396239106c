import { existsSync } from "node:fs";

/** The program in a `command`. People paste whole command lines there, and the other words may be secrets. */
export function programOf(command: string): string {
  if (!/\s/.test(command) || existsSync(command)) return command;
  const [first = ""] = command.trim().split(/\s+/);
  return first.includes("=") ? `${first.split("=")[0]}=…` : `${first} …`;
}
