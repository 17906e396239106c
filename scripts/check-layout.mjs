// Checks the rules of layout that Biome and knip don't: how full a folder is, and that imports stay inside their package.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { posix } from "node:path";

const MAX_FILES = 20;
const SOURCE = /\.(tsx?|m?js)$/;
const IMPORT = /\b(?:from|import)\s*\(?"([^"]+)"/g;
const APP = /^@postern\/(server|cli|console|bench)(\/|$)/;

process.chdir(`${import.meta.dirname}/..`);
const files = execFileSync("git", ["ls-files", "--cached", "--others", "--exclude-standard"], { encoding: "utf8" })
  .split("\n")
  .filter((file) => SOURCE.test(file) && existsSync(file));

/** A test beside its source doesn't count, since it adds nothing to find one's way through. In a test folder it does. */
function crowdedFolders() {
  const counted = files.filter((file) => !(file.includes("/src/") && /\.test\.tsx?$/.test(file))).map(posix.dirname);
  return [...new Set(counted)].flatMap((folder) => {
    const count = counted.filter((each) => each === folder).length;
    return count > MAX_FILES
      ? `${folder} has ${count} source files, and may have ${MAX_FILES}. Group them by area.`
      : [];
  });
}

function strayImports(file) {
  const [own] = /^(apps|packages)\/[^/]+\//.exec(file) ?? [];
  if (!own) return [];
  return [...readFileSync(file, "utf8").matchAll(IMPORT)].flatMap(([, specifier]) => {
    if (own.startsWith("packages/") && APP.test(specifier))
      return `${file} imports ${specifier}. No package may use an app.`;
    const target = posix.join(posix.dirname(file), specifier);
    if (!specifier.startsWith(".") || target.startsWith(own)) return [];
    // A whole gateway's fixtures need the server, so they can't be in the testkit.
    if (file.startsWith("apps/cli/test/") && /^(apps\/server\/test\/support|scripts)\//.test(target)) return [];
    return `${file} imports ${specifier}, which is outside ${own}. Import a package by its name.`;
  });
}

const faults = [...crowdedFolders(), ...files.flatMap(strayImports)];
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
