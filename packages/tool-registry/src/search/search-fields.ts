import { z } from "zod";

export const searchFields = {
  query: z.string().trim().min(1).max(1000).describe("What the tool should do, in a few words"),
  limit: z.int().min(1).max(50).default(10).describe("How many tools to return"),
};
