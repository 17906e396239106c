import { basename } from "node:path";
import { shellWord } from "@postern/core";
import { parsePackage } from "../settings/package-settings.js";
import type { ServerSettings } from "../settings/server-settings.js";

/** A command that fetches a package at each start, and the flags after which the next word is still the package. */
const RUNNER =
  /^(?:(npx|bunx|pnpx|(?:pnpm|yarn) dlx|npm exec)|uvx|uv tool run|pipx run)(?: (?:-y|--yes|-q|--quiet|--))*(?: ([^-]\S*))?(?: |$)/;

/** For a server that is run through npx or the like: how to install it instead. Its arguments may hold secrets. */
export function installAdvice({ command = "", args = [] }: ServerSettings): string[] {
  const [runner, ofNpm, word = ""] = RUNNER.exec([basename(command), ...args].join(" ")) ?? [];
  if (!runner) return [];
  const source = ofNpm ? word : `pypi:${word.replace("==", "@")}`;
  const named = parsePackage(ofNpm ? `npm:${source}` : source) ? shellWord(source) : "PACKAGE";
  return [
    `${basename(command)} may fetch new code at any start. To pin it, and run it only while it is used: postern servers install ${named}`,
  ];
}
