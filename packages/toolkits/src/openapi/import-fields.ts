import { httpUrl } from "@postern/core";
import { z } from "zod";
import { toolkitFields } from "../tool-fields.js";

export const importRequest = z.strictObject({
  file: z.string().describe("The document, in JSON or YAML, or its URL"),
  toolkit: toolkitFields.name.optional().describe("The toolkit to make or update; by default the document's title"),
  base_url: httpUrl.optional().describe("The API's address, in place of the document's"),
  prefix: z
    .string()
    .regex(/^[\w-]{0,30}$/, "use up to 30 letters, digits, _ and -")
    .optional()
    .describe("Put before each new tool's name"),
  tags: z.array(z.string()).optional().describe("Only operations with these tags"),
  operations: z.array(z.string()).optional().describe('Only these operationIds or "METHOD /path"; * matches anything'),
  credential_provider_name: z.string().optional().describe("The credential provider to use"),
  dry_run: z.boolean().optional().describe("Show what would happen, and change nothing"),
  files: z
    .record(z.string(), z.string())
    .optional()
    .describe("The text of each file that the document refers to, by its path from there. The CLI finds them"),
  file_name: z.string().optional().describe("The document's own name, for files that refer back to it"),
  source: z
    .string()
    .optional()
    .describe("Where the document is kept, for a later import to know it by. The CLI gives its path"),
});

const lines = z.array(z.string());

export const importReport = z.object({
  toolkit: z.string(),
  toolkit_id: z.uuid().nullable().describe("Null in a dry run, for a toolkit that is yet to be made"),
  dry_run: z.boolean(),
  addresses: lines.describe("The URLs that the tools call"),
  credentials: lines.describe("The credential providers that they use"),
  suggested_credentials: lines.describe("If they use none, commands that create what the document asks for"),
  tokens: z.int().optional().describe("In a dry run, what listing the toolkit would cost"),
  added: lines,
  updated: lines.describe("Tools that were there already"),
  changed: lines.describe("Those of them that differ, and in what"),
  reactivated: lines.describe("Tools whose operations are back in the document"),
  deactivated: lines.describe("Tools whose operations are no longer in the document"),
  skipped: lines.describe("Operations that were left out, and why"),
  notes: lines.describe("Flaws in the document that the import went around"),
});

export type ImportRequest = z.output<typeof importRequest>;
export type ImportReport = z.output<typeof importReport>;
