// How an operation's input maps to an HTTP request. This imports nothing, so that the console can bundle it.

export interface Route {
  method: string;
  /** Path parameters are written `{field}`. */
  path: string;
}

export interface RestRequest extends Route {
  body: Record<string, unknown> | undefined;
}

/** Replaces each `{field}` in a route's path. */
export function fillPath(path: string, textOf: (field: string) => string): string {
  return path.replace(/\{(\w+)\}/g, (_, field) => textOf(field));
}

const hasBody = (method: string): boolean => method !== "GET" && method !== "DELETE";

/** Where a field of the input travels. */
export function placeOf({ method, path }: Route, field: string): "path" | "query" | "body" {
  if (path.includes(`{${field}}`)) return "path";
  return hasBody(method) ? "body" : "query";
}

/** Builds the HTTP request for an input. Throws `invalid(…)` if a path value is "", "." or "..". */
export function requestFor(
  route: Route,
  input: Record<string, unknown>,
  invalid: (message: string) => Error,
): RestRequest {
  const { method } = route;
  const path = fillPath(route.path, (field) => {
    const value = String(input[field]);
    if (/^\.{0,2}$/.test(value)) throw invalid(`"${value}" is not a valid ${field}.`);
    return encodeURIComponent(value);
  });
  const rest = Object.entries(input).filter(
    ([field, value]) => value !== undefined && placeOf(route, field) !== "path",
  );
  if (hasBody(method)) return { method, path, body: Object.fromEntries(rest) };
  const query = String(new URLSearchParams(rest.map(([field, value]): [string, string] => [field, String(value)])));
  return { method, path: query ? `${path}?${query}` : path, body: undefined };
}

/** By this a remote gateway knows to give advice on flags. */
export const CLI_USER_AGENT = "postern-cli";
