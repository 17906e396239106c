const SHOWN_CHARACTERS = 160;

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

function show(value: unknown, from = 0): string {
  return JSON.stringify(typeof value === "string" ? value.slice(from) : value)?.slice(0, SHOWN_CHARACTERS) ?? "nothing";
}

/** Each place where two JSON values differ, once the text that matches `varies` is masked in both. */
export function differences(first: unknown, second: unknown, varies: RegExp[], path = ""): string[] {
  if (isObject(first) && isObject(second) && Array.isArray(first) === Array.isArray(second)) {
    const keys = new Set([...Object.keys(first), ...Object.keys(second)]);
    return [...keys].flatMap((key) => differences(first[key], second[key], varies, `${path}/${key}`));
  }
  if (typeof first !== "string" || typeof second !== "string") {
    return first === second ? [] : [`${path}: ${show(first)} became ${show(second)}`];
  }
  const mask = (text: string): string => varies.reduce((masked, pattern) => masked.replace(pattern, "…"), text);
  const [before, after] = [mask(first), mask(second)];
  if (before === after) return [];
  let same = 0;
  while (before[same] === after[same]) same++;
  const from = Math.max(0, same - SHOWN_CHARACTERS / 4);
  return [`${path}: ${show(before, from)} became ${show(after, from)}`];
}
