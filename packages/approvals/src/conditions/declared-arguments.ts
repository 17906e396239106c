import type { DeclaredMembers } from "@postern/tool-registry";
import { is, UNDECLARED, type Value } from "./values.js";

/**
 * `value`, with `UNDECLARED` in place of each member that its schema does not declare, at any depth. It is copied only
 * where it has one. The members that are `exempt` stay as they are.
 */
export function markUndeclared(value: Value, declared: DeclaredMembers, exempt?: readonly string[]): Value {
  if (declared.isUnknown) return value;
  if (is("list", value)) {
    const items = value.map((item) => (typeof item === "object" ? markUndeclared(item, declared.items) : item));
    return items.some((item, at) => item !== value[at]) ? items : value;
  }
  if (!is("map", value)) return value;
  let copy: Record<string, Value> | undefined;
  for (const name of Object.keys(value)) {
    if (exempt?.includes(name)) continue;
    const given = value[name] as Value;
    let seen = declared.names?.has(name) === false ? UNDECLARED : given;
    if (typeof seen === "object") seen = markUndeclared(seen, declared.member(name));
    if (seen === given) continue;
    copy ??= { ...value };
    copy[name] = seen;
  }
  return copy ?? value;
}
