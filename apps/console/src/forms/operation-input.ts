import type { Values } from "../api";
import type { Field, Texts } from "./field-values";

/** The lists whose order means nothing. */
const SETS = ["tools", "groups"];

/** Whether a field is only another way to change one that a form has: `unset`, `add_tools`, `set_env`. */
export const isMechanism = ({ name }: Field, fields: Field[]): boolean =>
  ["unset", "etag"].includes(name) || fields.some((other) => /^(?:set|add|remove)_(.*)/.exec(name)?.[1] === other.name);

/** A form's changes as an update takes them: an emptied field is unset, and a map or a set is changed entry by entry. */
export function inputFor(fields: Field[], changes: Values, texts: Texts, current: Values = {}): Values {
  const find = (name: string): Field | undefined => fields.find((field) => field.name === name);
  const input: Values = {};
  const unset: string[] = [];
  for (const [name, value] of Object.entries(changes)) {
    if (!find(name)) continue;
    if (find(name)?.kind === "map" && find(`set_${name}`)) {
      const [before, after]: [Values, Values] = [Object(current[name]), Object(value)];
      input[`set_${name}`] = Object.fromEntries(
        Object.entries(after).filter(([key, text]) => text !== null && text !== before[key]),
      );
      input[`remove_${name}`] = Object.keys(before).filter((key) => !Object.hasOwn(after, key));
    } else if (Array.isArray(value) && Array.isArray(current[name]) && SETS.includes(name) && find(`add_${name}`)) {
      const before: unknown[] = current[name];
      input[`add_${name}`] = value.filter((item) => !before.includes(item));
      input[`remove_${name}`] = before.filter((item) => !value.includes(item));
    } else if (texts[name] === "" && !Array.isArray(value) && find("unset")?.choices.includes(name)) unset.push(name);
    else input[name] = value;
  }
  return unset.length > 0 ? { ...input, unset } : input;
}
