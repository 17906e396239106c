import { isUtf8 } from "node:buffer";
import { diff3Merge, diffIndices } from "node-diff3";

/** diff3 calls changes to neighbouring lines a conflict. They merge here, unless they share a line or a place. */
function mergeNeighbours(base: string[], ...sides: string[][]): string[] | undefined {
  const hunks = sides
    .flatMap((side) => diffIndices(base, side))
    .map(({ buffer1: [start, length], buffer2Content: lines }) => ({ start, end: start + length, lines }))
    .sort((a, b) => a.start - b.start || a.end - b.end);
  const parts: string[][] = [];
  let last = { start: -1, end: 0 };
  for (const hunk of hunks) {
    if (hunk.start < last.end || (hunk.start === last.start && hunk.end === last.end)) return undefined;
    parts.push(base.slice(last.end, hunk.start), hunk.lines);
    last = hunk;
  }
  return [...parts, base.slice(last.end)].flat();
}

/** Lines of the current text, numbered from 1. There are none where it has deleted them. */
export interface Conflict {
  line: number;
  lines: string[];
}

/** `current`, with the changes that lead from `base` to `wanted`. Undefined if both changed the same lines. */
export function mergeThreeWay(
  base: Buffer,
  current: Buffer,
  wanted: Buffer,
  onConflict?: (conflict: Conflict) => void,
): Buffer | undefined {
  if (base.equals(current)) return wanted;
  if (![base, current, wanted].every((bytes) => isUtf8(bytes))) return undefined;
  // The result keeps the line ends of `current`, which an editor may have converted.
  const [hasCrlf, hasLf] = [current.includes("\r\n"), /(?<!\r)\n/.test(current.toString())];
  const linesOf = (bytes: Buffer): string[] => bytes.toString().split(hasCrlf && hasLf ? "\n" : /\r?\n/);
  const parts = diff3Merge(linesOf(current), linesOf(base), linesOf(wanted)).map(({ ok, conflict }) => {
    const lines = conflict ? mergeNeighbours(conflict.o, conflict.a, conflict.b) : ok;
    if (conflict && !lines) onConflict?.({ line: conflict.aIndex + 1, lines: conflict.a });
    return lines;
  });
  return parts.includes(undefined) ? undefined : Buffer.from(parts.flat().join(hasCrlf && !hasLf ? "\r\n" : "\n"));
}
