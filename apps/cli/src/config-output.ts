import type { OutputOf } from "@postern/server/operations";
import { printable } from "./table.js";

type Change = OutputOf<"reload">["changes"][number];

const SIGNS = { added: "+", removed: "-", changed: "~" };

/** A list that gained or lost items is shown as those items. */
function difference(from: unknown, to: unknown): string {
  if (Array.isArray(from) && Array.isArray(to)) {
    const [before, after] = [from, to].map((list) => new Set(list.map((item) => JSON.stringify(item)))) as [
      Set<string>,
      Set<string>,
    ];
    const only = (sign: string, these: Set<string>, others: Set<string>): string[] =>
      [...these].flatMap((item) => (others.has(item) ? [] : [sign + item]));
    const items = [...only("-", before, after), ...only("+", after, before)];
    if (items.length > 0) return items.join(" ");
  }
  return [from, to].map((value) => JSON.stringify(value) ?? "(default)").join(" -> ");
}

function detailOf({ change, field, from, to, secret }: Change): string {
  if (change !== "changed") return ` ${JSON.stringify(from ?? to)}`;
  const values = from === undefined && to === undefined ? "changed" : difference(from, to);
  return `${field ? ` ${field}` : ""}: ${secret ? "changed (not shown)" : values}`;
}

export function changeLines(changes: readonly Change[]): string[] {
  return changes.map((each) =>
    printable(`${SIGNS[each.change]} ${each.thing}${detailOf(each)}${each.restart ? " (needs a restart)" : ""}`),
  );
}

export function reloadReport({ status, changes }: OutputOf<"reload">): string {
  const count = changes.length === 1 ? "1 change" : `${changes.length || "no"} changes`;
  const summary =
    status === "checked" ? `A reload would make ${count}. Nothing was changed.` : `Reloaded, with ${count}.`;
  return [...changeLines(changes), summary].join("\n");
}

/** Only the TOML goes to standard output, so that it can be saved as it is. */
export function printExport({ toml, variables }: OutputOf<"export">): void {
  process.stdout.write(process.stdout.isTTY ? printable(toml) : toml);
  const generated = variables.filter((variable) => variable.generated);
  if (generated.length === 0) return;
  const lines = generated.map(({ name, setting }) => printable(`  ${name}, for ${setting}`));
  console.error(
    ["Secrets are left out. A gateway that loads this needs these variables as well:", ...lines].join("\n"),
  );
}
