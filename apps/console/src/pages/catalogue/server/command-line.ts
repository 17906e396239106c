const WORD = /(?:[^\s"']+|"[^"]*"|'[^']*')+/g;
/** A program by its bare name, and more. A path is never split, since it may have spaces in it. */
const WHOLE_LINE = /^[\w.-]+\s+\S/;

/** The program and arguments of a line as a server's README gives it, such as `npx -y some-server "/my files"`. */
export function splitCommand(line: string, args: string[] = []): { command: string; args: string[] } {
  const text = line.trim();
  if (!WHOLE_LINE.test(text) || /["']/.test(text.replace(WORD, ""))) return { command: text, args };
  const [command = "", ...first] = (text.match(WORD) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  return { command, args: [...first, ...args] };
}
