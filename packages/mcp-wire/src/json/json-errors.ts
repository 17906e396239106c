import { PosternError } from "@postern/core";

/** It never quotes the text, which may hold a secret. */
export function invalidJson(position: number | string | undefined): PosternError {
  return new PosternError("invalid_input", `Invalid JSON${position === undefined ? "" : ` at position ${position}`}.`);
}

export function repeatsKey(key: string): PosternError {
  return new PosternError("invalid_input", `Invalid JSON: the key "${key.slice(0, 200)}" appears twice.`);
}

export function nestsTooDeep(maxDepth: number): PosternError {
  return new PosternError("too_large", `The message nests deeper than limits.message_depth (${maxDepth}).`);
}

export function tooManyValues(maxValues: number): PosternError {
  return new PosternError("too_large", `The message has more values than limits.message_values (${maxValues}).`);
}
