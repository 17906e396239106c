import { posix } from "node:path";
import { foldCase } from "@postern/core";
import { fail } from "./failure.js";

/** What some servers expand, decode or strip before they open a path, and others take literally. */
const AMBIGUITIES: [pattern: RegExp, what: string][] = [
  [/\p{Cc}/u, "a control character"],
  [/\\/, "a backslash"],
  [/^~/, "a leading ~"],
  [/^[a-z][a-z\d+.-]*:/i, "a URL scheme or a drive letter"],
  [/%(?:00|25|2e|2f|5c)/i, "a percent-encoded dot, slash or control character"],
  [/^[\s"']|[\s"']$/, "a space or quote at one end"],
];

/** An absolute path that is already normal and has nothing ambiguous, as most are. */
const PLAIN_PATH = /^(?:\/[\w-][\w.-]*){1,64}$/;

/** A POSIX path with `.` and `..` resolved, and one slash at its end. The current folder is "". */
export function normalPath(path: string): string {
  if (PLAIN_PATH.test(path)) return `${path}/`;
  if (path === "") fail("got an empty path");
  for (const [pattern, what] of AMBIGUITIES) if (pattern.test(path)) fail(`got an ambiguous path, with ${what}`);
  // Unicode normalisation takes quadratic time on such a run, which no language needs.
  if (/\p{M}{31}/u.test(path)) fail("got a path with more than 30 combining marks in a row");
  const normal = posix.normalize(`${path}/`);
  if (normal.startsWith("../")) fail("got a relative path that leaves its starting folder");
  return normal === "./" ? "" : normal;
}

const looseForm = (path: string): string => foldCase(path.normalize("NFD"));

/** Whether `path` is `folder` or lies below it, judged by its text alone. `folder` must come from `normalPath`. */
export function within(path: string, folder: string): boolean {
  const normal = normalPath(path);
  if (normal.startsWith("/") !== folder.startsWith("/")) fail("can't compare a relative path with an absolute one");
  if (normal.startsWith(folder)) return true;
  if (looseForm(normal).startsWith(looseForm(folder)))
    fail("got a path that is in the folder only if the file system ignores case or Unicode form");
  return false;
}
