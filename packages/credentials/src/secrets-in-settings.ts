import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { SECRET_NAME } from "@postern/core";
import { Scrubber, type Secrets } from "./scrubber.js";

export interface BackendSettings {
  args?: string[] | undefined;
  env?: Record<string, string> | undefined;
  headers?: Record<string, string> | undefined;
  url?: string | undefined;
}

type Named = [name: string, value: string];

function valuesInUrl(text: string): Named[] {
  const url = text.includes("://") ? URL.parse(text) : null;
  if (!url) return [];
  const { username, password, searchParams, pathname } = url;
  const userInfo: Named[] = [
    ["password", unescape(password || username)],
    ["password", password && btoa(unescape(`${username}:${password}`))],
  ];
  const query = [...searchParams].map(([name, value]): Named => [`_${name}`, value]);
  const longSegments = pathname.split("/").flatMap((segment): Named[] => (segment.length >= 16 ? [["", segment]] : []));
  return [...userInfo, ...query, ...longSegments];
}

/** Each argument with what names it: `--name=value`, `Name: value`, or the flag before it. */
function valuesInArgs(args: readonly string[]): Named[] {
  return args.flatMap((arg, index): Named[] => {
    const [, name, value] = /^([\w-]+)(?:=|:(?!\/\/) *)(.+)$/s.exec(arg) ?? [];
    if (name && value) return [[name, value]];
    const before = args[index - 1] ?? "";
    return /^--?[a-z-]*$/i.test(arg) ? [] : [[/^-[\w-]+$/.test(before) ? before : "", arg]];
  });
}

/** A value, and the pieces of it that may be echoed alone: a token without its "Bearer", or one line of a key. */
function pieces(value: string): string[] {
  return [value, value.replace(/^(?:Bearer|Basic|Token) +/i, ""), ...value.split(/\r?\n/)];
}

/** Any value in a backend's settings might be a secret. Those marked by their name, or their place in a URL, are credentials. */
export function secretsOf(
  { args = [], env = {}, headers = {}, url = "" }: BackendSettings,
  injected?: () => Scrubber,
): Secrets {
  const given = [...valuesInArgs(args), ...Object.entries(env), ...Object.entries(headers)];
  const named = [...given, ...[url, ...given.map(([, value]) => value)].flatMap(valuesInUrl)];
  // A path on this machine says where something is, which is what a person reading an error needs to know.
  const values = named.filter(([, value]) => !(isAbsolute(value) && existsSync(value)));
  const isCredential = ([name, value]: Named): boolean => SECRET_NAME.test(name) && !/^https?:/.test(value);
  return {
    all: new Scrubber(
      values.flatMap(([, value]) => pieces(value)),
      injected,
    ),
    credentials: new Scrubber(
      values.filter(isCredential).flatMap(([, value]) => pieces(value)),
      injected,
    ),
  };
}
