import { homedir } from "node:os";
import { byteSize, PosternError } from "@postern/core";
import { parseHostPattern } from "@postern/core/network";
import { z } from "zod";
import type { SandboxProfile } from "../launchers/launcher.js";

const folders = z.array(
  z.string().regex(/^(?:\/|~(?:\/|$))[^\0]*$/, "give an absolute path, or one that begins with ~/"),
);

const hosts = z.array(
  z.string().refine(parseHostPattern, 'expected a host such as "api.example.com", "*.example.com" or "10.0.0.5:5432"'),
);

/** The settings that confine a local process: a server's, or a function's. */
export const sandboxFields = {
  sandbox: z
    .string()
    .min(1)
    .optional()
    .describe('"standard" (the default), "strict", "off", or a launcher of your own'),
  read: folders.optional().describe("Strict: what it may read, beside the system's folders and its own program"),
  write: folders.optional().describe("Strict: what it may change, beside its private folder"),
  hosts: hosts
    .max(250)
    .optional()
    .describe(
      "Strict: all that it may connect to. Names, `*.example.com` or IP addresses, each with an optional `:port`",
    ),
  secrets: z
    .record(z.string().regex(/^[A-Za-z_]\w*$/, "is not a variable name"), z.string().min(1))
    .optional()
    .describe("Strict: the credential provider for each variable. The process gets only a placeholder"),
  max_memory: z
    .string()
    .refine((text) => !text || byteSize.safeParse(text).success, 'expected a size such as "512MiB"')
    .optional()
    .describe('The most memory for each of its processes, on Linux; "" for no cap'),
  max_processes: z
    .int()
    .min(0)
    .optional()
    .describe("The most processes and threads that it may have, on Linux; 0 for no cap"),
  allow_home: z.boolean().optional().describe("Let it see Postern's home, with its keys and secrets"),
};

export type SandboxSettings = z.output<z.ZodObject<typeof sandboxFields>>;

const STRICT_FIELDS = ["read", "write", "hosts", "secrets"] as const;
const CAPS = ["max_memory", "max_processes"] as const;

/** The names of the credential providers that a process or a tool uses. */
export function providersIn(
  settings: Pick<SandboxSettings, "secrets"> & { credential_provider_name?: string | null | undefined },
): string[] {
  const { secrets = {}, credential_provider_name: name } = settings;
  return [...new Set([...Object.values(secrets), ...(name ? [name] : [])])];
}

/** Refuses a setting that its level would ignore, since whoever wrote it takes it for a limit. */
export function checkSandboxSettings(settings: SandboxSettings, context: z.RefinementCtx): void {
  const { sandbox = "standard" } = settings;
  const fault = (field: string, message: string): void => context.addIssue({ code: "custom", path: [field], message });
  if (sandbox === "standard" || sandbox === "off") {
    for (const field of STRICT_FIELDS)
      if (Object.keys(settings[field] ?? {}).length > 0) fault(field, 'holds only with sandbox = "strict"');
  }
  // Only Postern's own launcher fills in placeholders.
  else if (sandbox !== "strict" && providersIn(settings).length > 0)
    fault("secrets", 'holds only with sandbox = "strict"');
  if (sandbox === "off")
    for (const field of CAPS) if (settings[field]) fault(field, 'does not hold with sandbox = "off"');
}

/** Throws, with the command that clears them, if a server would leave strict and keep settings that hold only there. */
export function checkLeavingStrict(id: string, old: SandboxSettings, changes: SandboxSettings): void {
  const { sandbox } = changes;
  const kept = STRICT_FIELDS.filter(
    (field) => changes[field] === undefined && Object.keys(old[field] ?? {}).length > 0,
  );
  if ((sandbox !== "standard" && sandbox !== "off") || kept.length === 0) return;
  const flags = kept.map((field) => `--${field} ''`).join(" ");
  throw new PosternError(
    "invalid_input",
    `"${id}" has settings that hold only with sandbox = "strict". Clear them too: ${kept.join(", ")}. On a command line, run: postern servers update ${id} --sandbox ${sandbox} ${flags}`,
    { issues: kept.map((field) => ({ path: [field], message: "holds only in the strict sandbox, so clear it" })) },
  );
}

export function profileOf({
  read,
  write,
  hosts,
  secrets,
  max_memory,
  max_processes,
  allow_home,
}: SandboxSettings): SandboxProfile {
  const expanded = (paths: string[] | undefined): string[] | undefined =>
    paths?.map((path) => path.replace(/^~/, homedir()));
  return {
    allowHome: allow_home,
    read: expanded(read),
    write: expanded(write),
    hosts: hosts?.flatMap((text) => parseHostPattern(text) ?? []),
    secrets,
    maxMemory: max_memory ? byteSize.parse(max_memory) : undefined,
    maxProcesses: max_processes || undefined,
  };
}
