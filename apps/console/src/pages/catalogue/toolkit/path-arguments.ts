import type { Schema } from "../../../forms/field-values";

/** The schema with a required text argument for each {name} in the URL's path that it lacks. Undefined if it lacks none. */
export function withPathArguments(url: string, schema: Schema = {}): Schema | undefined {
  const names = [...url.replace(/[?#].*/, "").matchAll(/\{([^{}/]+)\}/g)].map(([, name = ""]) => name);
  const missing = [...new Set(names)].filter((name) => !Object.hasOwn(schema.properties ?? {}, name));
  if (missing.length === 0) return undefined;
  return {
    type: "object",
    ...schema,
    properties: { ...schema.properties, ...Object.fromEntries(missing.map((name) => [name, { type: "string" }])) },
    required: [...new Set([...(schema.required ?? []), ...missing])],
  };
}
