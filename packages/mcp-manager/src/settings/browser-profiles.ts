import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { LaunchSpec } from "../launchers/launcher.js";

/** A browser server whose processes all open one profile on disk, unless they are told otherwise. */
interface BrowserServer {
  /** Matches the word of a command line that names its package or program. */
  program: RegExp;
  /** Matches a flag, variable or config key by which the operator has chosen a profile, an extension or a browser. */
  profileOption: RegExp;
  /** Where it looks for a config file when it has no `--config`. */
  configFiles(env: LaunchSpec["env"]): (string | undefined)[];
  /** What makes it use a temporary profile. */
  env?: Record<string, string>;
  flag?: string;
}

const BROWSER_SERVERS: readonly BrowserServer[] = [
  {
    program:
      /^@playwright\/mcp(?:@.*)?$|\/@playwright\/mcp\/cli\.js$|(?:^|bin\/)(?:playwright-mcp|mcp-server-playwright)$/,
    profileOption:
      /^(?:--|PLAYWRIGHT_MCP_)?(?:isolated|user[-_]?data[-_]?dir|(?:cdp|remote)?[-_]?endpoint|extension(?!=(?:false|0)$))(?:=|$)/i,
    configFiles: (env) => [env.PLAYWRIGHT_MCP_CONFIG],
    env: { PLAYWRIGHT_MCP_ISOLATED: "true" },
  },
  {
    program:
      /^chrome-devtools-mcp(?:@.*)?$|bin\/chrome-devtools-mcp(?:\.js)?$|\/chrome-devtools-mcp\/build\/src\/index\.js$/,
    profileOption:
      /^(?:(?:--)?(?:(?:no-)?isolated|user-?data-?dir|browser-?url|ws-?endpoint|auto-?connect(?!=false$))|-[uw])(?:=|$)/i,
    configFiles: ({ PLUGIN_DATA, XDG_CONFIG_HOME, HOME = homedir() }) => [
      PLUGIN_DATA && join(PLUGIN_DATA, "cd4a.config.json"),
      join(XDG_CONFIG_HOME || join(HOME, ".config"), "cd4a", "config.json"),
    ],
    flag: "--isolated",
  },
];

/** An argument may be a whole command line, as after `sh -c`. */
const WORD = /[^\s"';&|]+/g;

/** The settings in a JSON or INI file that have a value, each as `key=value`. */
function settingsIn(file: string): string[] {
  try {
    const pairs = readFileSync(file, "utf8").matchAll(/\b(\w+)"? *[:=]\s*"?(?!null\b)([^\s",{}]+)/g);
    return [...pairs].map(([, key, value]) => `${key}=${value}`);
  } catch {
    return []; // The server itself reports a config file that it can't read.
  }
}

function operatorHasChosen(
  { program, profileOption, configFiles }: BrowserServer,
  spec: LaunchSpec,
  words: string[],
): boolean {
  // Skips the flags of npx or docker, which come before the program's name.
  const flags = words.slice(words.findIndex((word) => program.test(word))).filter((word) => word.startsWith("-"));
  const variables = [...words, ...Object.entries(spec.env).map((pair) => pair.join("="))].filter((word) =>
    /^[A-Z]+_MCP_\w+=./.test(word),
  );
  const named = spec.args.flatMap((arg, at) =>
    arg === "--config" ? [spec.args[at + 1]] : [/(?:^|\s)--config[= ]["']?([^\s"']+)/.exec(arg)?.[1]],
  );
  const files = (named.some(Boolean) ? named : configFiles(spec.env)).flatMap((file) => file || []);
  const inFiles = files.flatMap((file) => settingsIn(resolve(spec.cwd ?? "", file)));
  return [...flags, ...variables, ...inFiles].some((text) => profileOption.test(text));
}

/**
 * Gives the process of a known browser server a temporary profile. Each key has a process of its own, but those would
 * still open one profile on disk, and so lock each other out or find each other's cookies.
 */
export function withOwnBrowserProfile(spec: LaunchSpec): LaunchSpec {
  const words = [spec.command, ...spec.args].flatMap((text) => text.match(WORD) ?? []);
  const server = BROWSER_SERVERS.find(({ program }) => words.some((word) => program.test(word)));
  if (!server || operatorHasChosen(server, spec, words)) return spec;
  const { program, flag, env } = server;
  if (!flag) return { ...spec, env: { ...spec.env, ...env } };
  const script = spec.args.findIndex(
    (arg, at) =>
      /^-[a-z]*c$/.test(spec.args[at - 1] ?? "") && words.some((word) => program.test(word) && arg.includes(word)),
  );
  if (script === -1) return { ...spec, args: [...spec.args, flag] };
  // After `sh -c`, a further argument would be the shell's, so the flag goes into the script.
  const addFlag = (word: string): string => (program.test(word.replace(/["']/g, "")) ? `${word} ${flag}` : word);
  return { ...spec, args: spec.args.map((arg, at) => (at === script ? arg.replace(/[^\s;&|]+/g, addFlag) : arg)) };
}
