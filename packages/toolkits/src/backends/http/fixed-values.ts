import { Json } from "@postern/mcp-wire";
import type { HttpMapping } from "../../tool-fields.js";

/** Each fixed value under its argument's name, and under any that it is sent by, since either may mark it as secret. */
export function namedFixedValues({
  fixed,
  query,
  headers,
  cookies,
}: HttpMapping): { name: string; value: unknown; text: string }[] {
  return Object.entries(fixed ?? {}).flatMap(([argument, given]) => {
    const names = [argument, query?.[argument], headers?.[argument], cookies?.[argument] && "cookie"];
    const { value, text } = Json.of(given);
    return names.flatMap((name) => (typeof name === "string" ? { name, value, text } : []));
  });
}
