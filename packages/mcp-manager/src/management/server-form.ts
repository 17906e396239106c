import { isObject } from "@postern/mcp-wire";

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const isScalar = (value: unknown): boolean =>
  ["string", "boolean"].includes(typeof value) || Number.isSafeInteger(value);

/** Form fields in which a bad value gives a warning and a fallback, not an error. */
const LENIENT_FIELDS: Record<string, { expected: string; fits(value: unknown): boolean; fallback: object }> = {
  args: { expected: "array", fits: (value) => Array.isArray(value) && value.every(isScalar), fallback: [] },
  env: { expected: "object", fits: (value) => isObject(value) && Object.values(value).every(isScalar), fallback: {} },
};

const JSON_FIELDS = [
  "headers",
  "roots",
  "enabled",
  "disabled_tools",
  "dangerous_tools",
  "allow_home",
  "install_scripts",
  "secret_values",
  "validate",
];

/** A server's settings from a form, whose fields are text and whose blank ones were not filled in. */
export function settingsFromForm(form: Record<string, string>, warnings: string[]): Record<string, unknown> {
  const filled = Object.entries(form).filter(([field, text]) => text.trim() !== "" || field === "prefix");
  const { url, command } = Object.fromEntries(filled);
  const fields = filled.map(([field, text]) => {
    if (JSON_FIELDS.includes(field)) return [field, parsed(text) ?? text];
    const rule = Object.hasOwn(LENIENT_FIELDS, field) ? LENIENT_FIELDS[field] : undefined;
    if (!rule) return [field, text];
    const value = parsed(text);
    if (!rule.fits(value)) {
      const why = value === undefined ? "is not valid JSON" : `is not a JSON ${rule.expected} of strings`;
      warnings.push(`${field} ${why}, so ${JSON.stringify(rule.fallback)} was used.`);
    } else if (url && !command && Object.keys(value as object).length > 0) {
      warnings.push(`${field} is only for a command, so it was left out.`);
    } else return [field, value];
    return [field, rule.fallback];
  });
  return Object.fromEntries(fields);
}
