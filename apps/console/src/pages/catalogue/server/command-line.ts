import { counted } from "../../../format";

const WORD = /(?:[^\s"']+|"[^"]*"|'[^']*')+/g;
/**
 * A bare name and more, a quoted program, or a path and then an option, a path, a package or a URL.
 * A path and then a plain word is not split, since it may be one path with a space in it.
 */
const WHOLE_LINE = /^(?:[\w.-]+\s+\S|["']|\S+\s+(?:-\S|[/~@"']|\.\.?(?:\/|\s|$)|\w+:\/\/))/;

/** The program and arguments of a line as a server's README gives it, such as `npx -y some-server "/my files"`. */
export function splitCommand(line: string, args: string[] = []): { command: string; args: string[] } {
  const text = line.trim();
  if (!WHOLE_LINE.test(text) || /["']/.test(text.replace(WORD, ""))) return { command: text, args };
  const [command = "", ...first] = (text.match(WORD) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  return { command, args: [...first, ...args] };
}

/** Tells someone who is typing `line` how it will be read. */
export function commandHelp(line = ""): string {
  const { command, args } = splitCommand(line);
  if (args.length > 0) return `This runs ${command} with ${counted(args.length, "arguments")}.`;
  if (/\s/.test(command)) return "This is read as one path. If it has arguments, put the program in quotes.";
  return "A whole command line, or a program's path with its arguments below.";
}
