import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, isAbsolute, resolve } from "node:path";
import { PosternError } from "@postern/core";
import { childEnvironment } from "@postern/core/network";
import type { ServerSettings } from "../settings/server-settings.js";
import { splitCommand } from "./command-line.js";
import { isInlineScript, type Lookup } from "./placeholders.js";

export interface LocalContext {
  /** The command as the file has it, with its placeholders. */
  written: string;
  variable: Lookup;
  /** The folder in which the client would run it, if that is known. */
  folder: string | undefined;
  notes: string[];
}

type LocalSettings = ServerSettings & { command: string };

const INTERPRETER = /^(?:node|tsx|bun|python[\d.]*|ruby|php|(?:ba|z)?sh)$/;
/** Programs whose arguments name files on another machine. */
const REMOTE_RUNNER = /^(?:ssh|kubectl|wsl)$/;

function kindOf(path: string): "file" | "folder" | undefined {
  try {
    return statSync(path).isDirectory() ? "folder" : "file";
  } catch {
    return undefined;
  }
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return kindOf(path) === "file";
  } catch {
    return false;
  }
}

/** Where a command may be, as the system looks for it. */
function placesOf({ command, cwd = "", env = {} }: LocalSettings): string[] {
  const folders = command.includes("/") ? [""] : (childEnvironment(env).PATH ?? "").split(delimiter);
  return folders.map((folder) => resolve(cwd, folder, command));
}

/** The file that an interpreter is given to run. After a flag, there is no telling which argument that is. */
function scriptOf({ command, args: [first = ""] = [] }: LocalSettings): string | undefined {
  return INTERPRETER.test(basename(command)) && /^[^-].*\.(?:[cm]?[jt]s|py|rb|php|sh)$/.test(first) ? first : undefined;
}

function relativePathsOf(settings: LocalSettings): string[] {
  const { command, cwd, args = [] } = settings;
  const paths = cwd
    ? [cwd]
    : [command.includes("/") && command, scriptOf(settings), ...args.filter((arg) => /^\.\.?(?:\/|$)/.test(arg))];
  return paths.filter((path) => typeof path === "string").filter((path) => !isAbsolute(path));
}

function whyItCannotStart(settings: LocalSettings): string | undefined {
  const { command, cwd } = settings;
  if (cwd && kindOf(cwd) !== "folder") return `its cwd "${cwd}" is not a folder`;
  const places = placesOf(settings);
  if (!places.some(isProgram)) {
    return places.some((place) => kindOf(place) === "file")
      ? `its command "${command}" is not executable`
      : `its command "${command}" was not found. Install it, or give its full path`;
  }
  const script = scriptOf(settings);
  return script && !kindOf(resolve(cwd ?? "", script))
    ? `its script "${script}" was not found. Give its full path, or set "cwd"`
    : undefined;
}

/** Splits the command and resolves `~` and relative paths. Throws if the server is enabled but can't start here. */
export function runnable(given: LocalSettings, { written, variable, folder, notes }: LocalContext): ServerSettings {
  const home = variable("userHome", homedir());
  const fromHome = (text: string): string => text.replace(/^~(?=\/|$)/, () => home);
  const settings = { ...given, command: fromHome(given.command), ...(given.cwd && { cwd: fromHome(given.cwd) }) };

  const namesFile = [settings, { ...settings, cwd: resolve(folder ?? "", settings.cwd ?? "") }]
    .flatMap(placesOf)
    .some((place) => kindOf(place) === "file");
  if (!namesFile && /[\s"']/.test(settings.command) && !/^[A-Z]:\\/i.test(settings.command)) {
    const { env, words } = splitCommand(written, (name, fallback) => given.env?.[name] ?? variable(name, fallback));
    const [command, ...args] = words;
    if (!command) throw new PosternError("invalid_input", "its command names no program");
    settings.command = fromHome(command);
    settings.args = [...args, ...(given.args ?? [])];
    if (Object.keys(env).length > 0) settings.env = { ...given.env, ...env };
  }
  if (settings.args && !REMOTE_RUNNER.test(basename(settings.command)))
    settings.args = settings.args.map((arg, index, args) => (isInlineScript(args, index) ? arg : fromHome(arg)));
  if (settings.env)
    settings.env = Object.fromEntries(Object.entries(settings.env).map(([name, value]) => [name, fromHome(value)]));

  const relative = relativePathsOf(settings);
  if (folder && relative.some((path) => kindOf(resolve(folder, path)))) {
    settings.cwd = resolve(folder, settings.cwd ?? "");
    notes.push(`it has a relative path, so it runs in ${settings.cwd}`);
  } else if (relative.length > 0)
    notes.push('it has a relative path, which is read from the gateway\'s working folder: set "cwd" to a full path');

  const obstacle = whyItCannotStart(settings);
  if (obstacle && settings.enabled !== false) throw new PosternError("invalid_input", obstacle);
  if (obstacle) notes.push(obstacle);
  return settings;
}
