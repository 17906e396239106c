import type { Dialect } from "@postern/store";
import { type Expression, type SqlBool, sql } from "kysely";

/** Tests a column against values in which `*` matches anything. Letter case counts, in both databases. */
export function matchesAny(column: string, values: readonly string[], dialect: Dialect): Expression<SqlBool> {
  const ref = sql.ref(column);
  const exact = values.filter((value) => !value.includes("*"));
  const tests = values
    .filter((value) => value.includes("*"))
    .map((pattern) =>
      dialect === "sqlite"
        ? sql`${ref} glob ${pattern.replace(/[?[]/g, "[$&]")}`
        : sql`${ref} like ${pattern.replace(/[!%_]/g, "!$&").replaceAll("*", "%")} escape '!'`,
    );
  if (exact.length > 0) tests.push(sql`${ref} in (${sql.join(exact)})`);
  return sql`(${sql.join(tests, sql` or `)})`;
}
