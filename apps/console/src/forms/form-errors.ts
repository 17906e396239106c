import { ApiError, type Issue } from "../api";
import type { Texts } from "./field-values";

type Labelled = readonly { name: string; label: string }[];

/** Messages by the field that they are about. The one under "" is about the whole form. */
export type FormErrors = ReadonlyMap<string, string>;

/** Writes fields' labels in place of their internal names and flags, outside what the message quotes. */
function inPlainWords(message: string, fields: Labelled): string {
  const relabel = (word: string): string => {
    const name = word.replace(/^--|`/g, "").replaceAll("-", "_");
    const field = fields.find((each) => each.name === name);
    return field ? `“${field.label}”` : word;
  };
  const text = message
    .replace(/ On a command line,.*?\.(?= |$)/, "")
    .replace(/"[^"]*"|`\w+`|(?<![\w-])--[a-z-]+|\b[a-z]+(?:_[a-z]+)+\b/g, relabel);
  return text.replace(/^[a-z]+(?= |$)/, (word) => word.charAt(0).toUpperCase() + word.slice(1));
}

/** For an error that lists no issues: "Subject: field: fault; field: fault", or the one field whose text it quotes. */
function issuesIn(message: string, fields: Labelled, texts: Texts): Issue[] {
  const faults = message.replace(/^Invalid [^:]*: /, "").split(/; (?=[\w.[\]]+: )/);
  const issues = faults.map((fault) => /^(\w+)[\w.[\]]*: (.*)$/s.exec(fault) ?? []);
  if (issues.every(([, name]) => fields.some((field) => field.name === name)))
    return issues.map(([, name = "", fault = ""]) => ({ path: [name], message: fault }));
  const quoted = fields.filter(({ name }) => texts[name] && message.includes(`"${texts[name]}"`));
  return [{ path: quoted.length === 1 ? quoted.map(({ name }) => name) : [], message }];
}

export function errorsOf(error: Error, fields: Labelled, texts: Texts): FormErrors {
  const given = error instanceof ApiError ? error.data.issues : undefined;
  const errors = new Map<string, string>();
  for (const { path, message } of given?.length ? given : issuesIn(error.message, fields, texts)) {
    const names = [String(path[0]), String(path[0]).replace(/^(?:set|add|remove)_/, "")];
    const name = fields.find((field) => names.includes(field.name))?.name ?? "";
    const text = inPlainWords(name || path.length === 0 ? message : error.message, fields);
    if (errors.get(name) !== text) errors.set(name, [errors.get(name), text].filter(Boolean).join(" "));
  }
  return errors;
}
