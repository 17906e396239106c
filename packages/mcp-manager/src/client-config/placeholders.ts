import { sep } from "node:path";
import { mapStrings, PosternError } from "@postern/core";
import { isObject, type JsonObject } from "@postern/mcp-wire";

/** `${NAME}` and `${NAME:-default}` of Claude Code, and the editors' `${env:NAME}`, `${input:id}` and the like. */
export const PLACEHOLDER = /\$\{(?:(?:env|input|config|command|workspaceFolder):(?!-))?([\w.-]+|\/)(?::-([^}]*))?\}/g;
/** Gemini CLI also has `$NAME`. */
const ANY_PLACEHOLDER = new RegExp(`${PLACEHOLDER.source}|(?<![\\w$\\\\])\\$(_?[A-Za-z]\\w*)`, "g");
/** A value that is clearly a variable and not literal text: `$API_KEY`, or `Bearer $API_KEY`. */
const ONLY_A_VARIABLE = /^(?:\w+ )?\$[A-Z][A-Z\d_]*$/;

export type Lookup = (name: string, fallback?: string) => string;

export function lookupIn(variables: Record<string, string>): Lookup {
  const known = new Map(Object.entries({ "/": sep, pathSeparator: sep, ...variables }));
  return (name, fallback) => {
    const value = known.get(name) ?? fallback;
    if (value !== undefined) return value;
    throw new PosternError(
      "invalid_input",
      `it needs a value for "${name}". On a command line, give one with: --variables ${name}=VALUE`,
    );
  };
}

/** Whether an argument is a script, as after `sh -c` or `node -e`, whose `$` and `~` must not be expanded. */
export function isInlineScript(args: unknown[], index: number): boolean {
  return /^(?:-[a-z]*c|-e|--eval)$/.test(String(args[index - 1])) && /[\s(;]/.test(String(args[index]));
}

export function expanded(settings: JsonObject, variable: Lookup): JsonObject {
  const env = isObject(settings.env) ? settings.env : {};
  const args = Array.isArray(settings.args) ? settings.args : [];
  // An argument that names a value in the server's own `env` is for the server to fill in, as mcp-remote does.
  const isOwn = (name: string): boolean => Object.hasOwn(env, name) && !String(env[name]).includes("${");
  return mapStrings(settings, (text, [field, index]) =>
    text.replace(ANY_PLACEHOLDER, (whole, name, fallback, bare) => {
      if (!bare) return field === "args" && whole === `\${${name}}` && isOwn(name) ? whole : variable(name, fallback);
      // A command line's variables are filled as it is split.
      if (field === "command" && /\s/.test(text)) return whole;
      if (field === "args" && (isInlineScript(args, Number(index)) || (isOwn(bare) && env[bare] !== whole)))
        return whole;
      return variable(bare, ONLY_A_VARIABLE.test(text) ? undefined : whole);
    }),
  ) as JsonObject;
}
