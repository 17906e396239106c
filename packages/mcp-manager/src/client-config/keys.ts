import { isObject } from "@postern/mcp-wire";

/** Clients spell one key as `clientId`, `client_id` or `CLIENT_ID`, so keys are compared by their letters alone. */
export const letters = (key: string): string => key.toLowerCase().replace(/[^a-z]/g, "");

export function member(object: unknown, name: string): unknown {
  return isObject(object) ? Object.entries(object).find(([key]) => letters(key) === name)?.[1] : undefined;
}

export const leftOut = (key: string): string => `"${key}" has no counterpart, and was left out`;
