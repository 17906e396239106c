import { PosternError } from "@postern/core";
import { z } from "zod";

export const findingView = z.object({
  check: z.string(),
  status: z.enum(["ok", "warning", "error"]),
  detail: z.string(),
});

export type Finding = z.output<typeof findingView>;

/** One module's part of a check. Parts with the same name are reported together. */
export interface Check {
  name: string;
  severity: "warning" | "error";
  /** The faults found. `false` and `undefined` entries are ignored. */
  faults: readonly (string | false | undefined)[];
  /** What to say if no module found a fault. */
  ok?: string;
}

/** The order of the report. A check that is not named here comes after these. */
const ORDER =
  "config,variables,database,gateway,audit log,replicas,disk,home,address,sandbox,servers,tools,keys,skills".split(",");

/** Gives one finding for each fault, and one for each check that found none. */
export async function examine(examiners: readonly (() => Check[] | Promise<Check[]>)[]): Promise<Finding[]> {
  const checks: Check[] = [];
  for (const examiner of examiners) {
    try {
      checks.push(...(await examiner()));
    } catch (error) {
      // Offline, a check may need a setting whose variable is not set.
      if (error instanceof PosternError && error.code === "invalid_config")
        checks.push({ name: "config", severity: "warning", faults: [`A check was skipped. ${error.message}`] });
      // Most checks read the database, so they fail with it.
      else if (!checks.some(({ name, faults }) => name === "database" && faults.some(Boolean))) throw error;
    }
  }
  return [...new Set([...ORDER, ...checks.map(({ name }) => name)])].flatMap((check): Finding[] => {
    const parts = checks.filter(({ name }) => name === check);
    // By their text, since two modules may find the same fault.
    const faults = new Map(
      parts.flatMap(({ severity, faults }) => faults.map((detail) => [detail, severity] as const)),
    );
    const found = [...faults].flatMap(([detail, status]) => (detail ? [{ check, status, detail }] : []));
    return found.length > 0 ? found : parts.flatMap(({ ok }) => (ok ? [{ check, status: "ok", detail: ok }] : []));
  });
}
