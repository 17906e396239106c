// What the things that postern.toml can declare have in common.
import { z } from "zod";
import { PosternError } from "../errors.js";

export const sourceField = z.enum(["config", "api"]).describe("Declared in postern.toml, or made at run time");

export type Source = z.output<typeof sourceField>;

/** Reports a fault at a place in `postern.toml`, such as `["toolkits", 0, "name"]`. */
export type ReportFault = (path: readonly (string | number)[], message: string) => void;

/** Refuses a run-time change to a declared thing. `what` begins the sentence, as in `The toolkit "crm"`. */
export function checkEditable({ source }: { source: Source }, what: string): void {
  if (source === "config")
    throw new PosternError(
      "conflict",
      `${what} is declared in postern.toml. Change it there, then run: postern reload`,
    );
}

/** A function to give each name of a list in turn, which reports any that it was given before. */
export function duplicateReporter(fault: ReportFault): (path: Parameters<ReportFault>[0], name: string) => void {
  const seen = new Set<string>();
  return (path, name) => (seen.has(name) ? fault(path, `"${name}" is used twice`) : void seen.add(name));
}

/** Runs a run-time check, and reports its refusal as a fault at `path`. */
export function reportRefusal(fault: ReportFault, path: Parameters<ReportFault>[0], check: () => unknown): void {
  try {
    check();
  } catch (error) {
    if (!(error instanceof PosternError)) throw error;
    fault(path, error.message);
  }
}
