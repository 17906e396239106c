import { z } from "zod";

export interface Page {
  limit: number;
  offset: number;
}

export const offsetField = z.int().min(0).default(0).describe("How many to skip");

/** The inputs of a list that is given a page at a time. */
export function pageFields(byDefault: number, max: number): Record<keyof Page, z.ZodDefault<z.ZodInt>> {
  return { limit: z.int().min(1).max(max).default(byDefault).describe("How many"), offset: offsetField };
}

export const hasMoreField = z.boolean().describe("Whether there are more after this page");

/** What a page says of the rest of a list that is cheap to count. */
export const totalFields = { total: z.int().describe("How many there are on all pages"), has_more: hasMoreField };

export function totalOf(total: number, { limit, offset }: Page): { total: number; has_more: boolean } {
  return { total, has_more: offset + limit < total };
}

export const pageOf = <Item>(items: readonly Item[], { limit, offset }: Page): Item[] =>
  items.slice(offset, offset + limit);
