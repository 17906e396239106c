import { z } from "zod";
import { PosternError } from "../errors.js";

/** The `unset` field, which is how a command line or a form clears a setting. */
export function unsetField<const Name extends string>(
  ...names: Name[]
): z.ZodOptional<z.ZodArray<z.ZodType<Name, Name>>> {
  return z
    .array(z.enum(names) as z.ZodType<Name, Name>)
    .optional()
    .describe(`Settings to clear: ${names.join(", ")}`);
}

/** The input with each field that its `unset` names made null, or else what `cleared` has for that field. */
export function withUnset<Input extends { unset?: string[] | undefined }>(
  { unset = [], ...input }: Input,
  cleared: Record<string, unknown> = {},
): Omit<Input, "unset"> {
  const both = unset.find((name) => Object(input)[name] != null);
  if (both) throw new PosternError("invalid_input", `${both}: it is given a value, and also listed in "unset".`);
  return {
    ...input,
    ...Object.fromEntries(unset.map((name) => [name, Object.hasOwn(cleared, name) ? cleared[name] : null])),
  };
}
