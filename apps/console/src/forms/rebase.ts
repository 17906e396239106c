import type { Edits } from "./drafts";
import type { PresentedField } from "./field-specs";
import { linesOf, mergedEntries, type Texts, textOfItems } from "./field-values";
import { LinesInput } from "./inputs";

function mergedItems({ text: mine, over: base }: { text: string; over: string }, theirs: string): string {
  const [before, after, own] = [linesOf(base), linesOf(theirs), linesOf(mine)];
  const added = after.filter((item) => !before.includes(item) && !own.includes(item));
  const isRemoved = (item: string): boolean => before.includes(item) && !after.includes(item);
  // Theirs go first, since the last line may be an item that is still being typed.
  const lines = mine.split("\n").filter((line, at, { length }) => at === length - 1 || !isRemoved(line));
  return textOfItems(added) + lines.join("\n");
}

/**
 * Brings what someone else has changed in a map or a set into the edits of it, so that saving does not undo their
 * change. A list of lines is left alone, since its order may matter.
 */
export function rebased(edits: Edits, fields: readonly PresentedField[], stored: Texts): Edits {
  const next = new Map(edits);
  for (const { name, kind, widget } of fields) {
    const [edit, over = ""] = [edits.get(name), stored[name]];
    if (!edit || edit.over === over) continue;
    const isSet = kind === "choices" || (kind === "list" && widget !== LinesInput);
    const text = (kind === "map" ? mergedEntries : isSet ? mergedItems : undefined)?.(edit, over);
    if (text !== undefined) next.set(name, { text, over });
  }
  return next;
}
