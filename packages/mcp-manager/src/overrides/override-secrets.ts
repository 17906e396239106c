import { isDeepStrictEqual } from "node:util";
import { PosternError, REDACTED } from "@postern/core";
import {
  Json,
  type JsonObject,
  parseExactly,
  redactArguments,
  Scrubber,
  type Secrets,
  secretArguments,
  secretsOf,
  type ToolOverride,
} from "@postern/mcp-wire";
import { fieldsOf } from "./server-overrides.js";

/**
 * A server's secrets, with those in its overrides' fixed arguments: what looks like one, and those of `marked` that
 * they hold. Any of its tools may echo them, and so may its log.
 */
export function withFixedSecrets(
  base: Secrets,
  overrides: Record<string, ToolOverride> | undefined,
  marked: readonly string[],
): Secrets {
  // Offline, a field that names an unset variable throws when read, and `fieldsOf` skips it.
  const texts = Object.values(overrides ?? {}).flatMap((override) => fieldsOf(override).fixed ?? []);
  const fixed = texts.map((text) => parseExactly(text));
  if (fixed.length === 0) return base;
  const found = secretsOf({ fixed: { "": fixed } });
  const joined = (secrets: Secrets, kind: "all" | "credentials"): Scrubber =>
    new Scrubber([...found[kind].secrets, ...marked, ...secrets[kind].secrets], () => secrets[kind]);
  const known = new WeakMap<Secrets, Secrets>();
  const extended = (secrets: Secrets): Secrets => {
    if (!known.has(secrets))
      known.set(secrets, { all: joined(secrets, "all"), credentials: joined(secrets, "credentials") });
    return known.get(secrets) as Secrets;
  };
  const { seenBy } = base;
  return { ...extended(base), seenBy: seenBy && ((principal) => extended(seenBy(principal))) };
}

/** Fixed arguments as an administrator sees them. */
export function shownFixed(fixed: Json<JsonObject>, secrets: Secrets): Json<JsonObject> {
  return secrets.all.json(redactArguments(fixed, secretArguments(fixed, secrets)));
}

/** Keeps the stored value of each argument that is given as it was shown, so that a listing can be written back. */
export function withRedactedRestored(
  given: Json<JsonObject>,
  storedText: string | undefined,
  secrets: Secrets,
): Json<JsonObject> {
  const stored = Json.trusted<JsonObject>(storedText ?? "{}");
  const shown = shownFixed(stored, secrets);
  const restored = [...given.members].flatMap(([name, { text, value }]) => {
    const before = shown.get(name);
    if (!text.includes(REDACTED) || !before || before.text === stored.get(name)?.text) return [];
    if (isDeepStrictEqual(value, before.value)) return [[name, stored.get(name)]];
    throw new PosternError("invalid_input", `fixed.${name}: it has ${REDACTED} in place of a secret. Give it in full.`);
  });
  return given.with(Object.fromEntries(restored));
}
