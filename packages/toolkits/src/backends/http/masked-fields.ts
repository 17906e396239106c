import { unescape as percentDecode } from "node:querystring";
import { REDACTED } from "@postern/core";
import { secretsInUrl } from "@postern/mcp-wire";
import type { BackendFields, ToolRecord } from "../../tool-fields.js";

function withoutSecrets(path: string, url: string): string {
  const secrets = secretsInUrl(url);
  return path.replace(/[^/]+/g, (segment) =>
    secrets.some((secret) => percentDecode(segment).includes(secret)) ? REDACTED : segment,
  );
}

/** A URL without its user and password, the values in its query, or a token in its path. */
function maskedUrl(url: string): string {
  const [, start = "", path = "", rest = ""] = /^(\w+:\/\/[^/?#]*)([^?#]*)(.*)$/s.exec(url) ?? [];
  return (
    start.replace(/(?<=\/\/).*@/, `${REDACTED}@`) +
    withoutSecrets(path, new URL(url).origin + path) +
    rest.replace(/(?<=[?&#])(?:([^=&#]*=)[^&#]*|[^&#]+)/g, `$1${REDACTED}`)
  );
}

/** Masks the fields that may hold secrets. Only an administrator sees the values of the fixed arguments. */
export function maskedFields({ function_name, http }: BackendFields, isAdmin: boolean): BackendFields {
  if (!http || isAdmin) return { function_name: maskedUrl(function_name), http };
  const { path, fixed } = http;
  const base = function_name.replace(/\/?(?:[?#].*)?$/s, "");
  return {
    function_name: maskedUrl(function_name),
    http: {
      ...http,
      ...(path && { path: withoutSecrets(path, base + path) }),
      ...(fixed && { fixed: Object.fromEntries(Object.keys(fixed).map((name) => [name, REDACTED])) }),
    },
  };
}

/** Restores stored values where `next` still has the `masked` ones, so that a tool can be read and written back. */
export function withMaskedRestored(next: ToolRecord, stored: ToolRecord, masked: BackendFields): ToolRecord {
  const function_name = next.function_name === masked.function_name ? stored.function_name : next.function_name;
  if (!next.http || !stored.http) return { ...next, function_name };
  const { path, fixed } = next.http;
  const before = stored.http.fixed ?? {};
  const restored = Object.entries(fixed ?? {}).map(([name, value]) => [
    name,
    value === REDACTED && Object.hasOwn(before, name) ? before[name] : value,
  ]);
  const http = {
    ...next.http,
    ...(path && path === masked.http?.path && { path: stored.http.path }),
    ...(fixed && { fixed: Object.fromEntries(restored) }),
  };
  return { ...next, function_name, http };
}
