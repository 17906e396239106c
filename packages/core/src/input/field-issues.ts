import type { ErrorCode, FieldIssue, PosternError } from "../errors.js";
import type { Operation } from "../operation.js";

const ABOUT_INPUT: readonly ErrorCode[] = ["invalid_input", "conflict", "not_found"];
/** What comes before the fault in a message such as `Invalid tool "x": http.path: …`. */
const SUBJECT = /^Invalid (?:input|settings|tool)\b[^:"]*(?:"[^"]*")?: /;
const NAMED_FIELD = /^(\w+(?:\.[\w-]+)*): (.*)$/s;

/** Drops the advice on flags that ends a message or a description, which begins "On a command line, ". */
export const withoutFlags = (text: string): string => text.replace(/\s+On a command line, .*$/s, "");

/** The one field, or item of a list, that has this value. */
function pathOf(quoted: string, given: [string, unknown][]): FieldIssue["path"] | undefined {
  const paths = given.flatMap(([field, value]): FieldIssue["path"][] => {
    if (Array.isArray(value)) return value.includes(quoted) ? [[field, value.indexOf(quoted)]] : [];
    return value === quoted ? [[field]] : [];
  });
  return paths.length === 1 ? paths[0] : undefined;
}

/**
 * The fields of an operation's input that an error is about, so that a form can show it beside them. They are the
 * error's own `issues`, or else the field that its message begins with, or else the first that it quotes, by value or by name.
 */
export function fieldIssuesOf(error: PosternError, operation: Operation, input: object): FieldIssue[] {
  if (!ABOUT_INPUT.includes(error.code)) return [];
  const isField = (name: unknown): boolean => Object.hasOwn(operation.input.shape, String(name));
  if (error.issues) return error.issues.filter(({ path }) => isField(path[0]));
  const message = withoutFlags(error.message).replace(SUBJECT, "");
  const [, named = "", fault = ""] = NAMED_FIELD.exec(message) ?? [];
  if (isField(named.split(".")[0])) return [{ path: named.split("."), message: fault }];
  // A field in the route says which thing is meant, and is not in the form.
  const isFormField = (name: string): boolean => isField(name) && !operation.http.path.includes(`{${name}}`);
  const given = Object.entries(input).filter(([field]) => isFormField(field));
  const quoted = /"([^"]+)"/.exec(message)?.[1];
  if (quoted === undefined) return [];
  const path = pathOf(quoted, given) ?? (isFormField(quoted) ? [quoted] : undefined);
  return path ? [{ path, message }] : [];
}
