import { listed, PosternError, suggest, unsetField, withUnset } from "@postern/core";
import { z } from "zod";
import { changedSettings, type ServerSettings, settingFields } from "../settings/server-settings.js";

const MAPS = ["env", "headers", "secrets"] as const;
const SETS = ["hosts", "dangerous_tools"] as const;
const CLEARABLE = Object.keys(settingFields).filter((field) => !["command", "url", "enabled"].includes(field));

const names = (meaning: string) => z.array(z.string()).optional().describe(meaning);

/** The inputs of `servers.update` that change single entries, or clear a setting. */
export const editFields = {
  set_env: settingFields.env.describe("Variables to add or change; the others stay"),
  remove_env: names("Variables to remove"),
  set_headers: settingFields.headers.describe("Headers to add or change; the others stay"),
  remove_headers: names("Headers to remove"),
  set_secrets: settingFields.secrets.describe("Entries of secrets to add or change; the others stay"),
  remove_secrets: names("Entries of secrets to remove"),
  set_args: z
    .record(z.string().regex(/^(?:0|[1-9]\d*)$/, "is not a position"), z.string())
    .optional()
    .describe("Arguments to change, by their positions from 0"),
  remove_args: z.array(z.int().min(0)).optional().describe("Arguments to remove, by their positions from 0"),
  add_args: settingFields.args.describe("Arguments to add at the end"),
  add_hosts: settingFields.hosts.describe("Hosts to allow too; the others stay"),
  add_dangerous_tools: names("Tools to mark as dangerous too; the others stay"),
  unset: unsetField(...CLEARABLE),
};

export type Edits = z.output<z.ZodObject<typeof editFields>> & ServerSettings;

function editedMap(
  field: (typeof MAPS)[number],
  stored: Record<string, string> = {},
  set: Record<string, string> = {},
  remove: string[] = [],
): Record<string, string> {
  const fold = (name: string): string => (field === "headers" ? name.toLowerCase() : name);
  const known = Object.keys(stored);
  const unknown = remove.find((name) => !known.map(fold).includes(fold(name)));
  if (unknown !== undefined)
    throw new PosternError("invalid_input", `remove_${field}: it has no "${unknown}".${suggest(unknown, known)}`);
  const gone = new Set([...remove, ...Object.keys(set)].map(fold));
  const kept = Object.entries(stored).filter(([name]) => Object.hasOwn(set, name) || !gone.has(fold(name)));
  return { ...Object.fromEntries(kept), ...set };
}

/** Every position is one in the stored list, whatever else is removed. */
function editedArgs(stored: string[] = [], { set_args = {}, remove_args = [], add_args = [] }: Edits): string[] {
  for (const [field, positions] of Object.entries({ set_args: Object.keys(set_args), remove_args })) {
    const beyond = positions.find((at) => Number(at) >= stored.length);
    if (beyond !== undefined)
      throw new PosternError(
        "invalid_input",
        `${field}: there is no argument ${beyond}; it has ${stored.length}, from 0.`,
      );
  }
  return [...stored.flatMap((arg, at) => (remove_args.includes(at) ? [] : [set_args[at] ?? arg])), ...add_args];
}

/** The settings that some edits replace, each whole. One that is cleared is null. */
export function changesFrom(old: ServerSettings, edits: Edits): ServerSettings {
  const changes: ServerSettings = Object.fromEntries(
    Object.entries(withUnset(edits)).filter(([field]) => !Object.hasOwn(editFields, field)),
  );
  const next = changedSettings(old, changes);
  for (const field of MAPS) {
    const [set, remove] = [edits[`set_${field}`], edits[`remove_${field}`]];
    if (set || remove) changes[field] = editedMap(field, next[field], set, remove);
  }
  if (edits.set_args || edits.remove_args || edits.add_args) changes.args = editedArgs(next.args, edits);
  for (const field of SETS) {
    const added = edits[`add_${field}`];
    if (added) changes[field] = [...new Set([...(next[field] ?? []), ...added])];
  }
  return changes;
}

/** A warning for each map that was replaced whole, and so lost entries. */
export function lostEntries(old: ServerSettings, edits: Edits): string[] {
  return MAPS.flatMap((field) => {
    const given = edits[field] ?? {};
    const lost = Object.keys(old[field] ?? {}).filter((name) => !Object.hasOwn(given, name));
    if (lost.length === 0 || Object.keys(given).length === 0) return [];
    return [`${field} was replaced whole, and no longer has ${listed(lost)}. set_${field} keeps the other entries.`];
  });
}
