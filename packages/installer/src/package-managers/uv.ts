import { closeSync, openSync, readdirSync, readFileSync, readSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { CACHE, type PackageManager } from "./package-manager.js";

const venvOf = (folder: string): string => join(folder, "venv");
const binFolder = (folder: string): string => join(venvOf(folder), "bin");
const pythonOf = (folder: string): string => join(binFolder(folder), "python");

/** A project's name as a wheel's folders spell it, without its extras. */
const normalised = (name: string): string =>
  name
    .replace(/\[.*/, "")
    .replace(/[-_.]+/g, "_")
    .toLowerCase();

/** Whether a file begins as uv's relocatable scripts do: with shell code that finds Python, and that Python skips. */
function isPythonScript(file: string): boolean {
  const [descriptor, start] = [openSync(file, "r"), Buffer.alloc(32)];
  try {
    readSync(descriptor, start);
    return start.toString("latin1").startsWith("#!/bin/sh\n'''exec'");
  } finally {
    closeSync(descriptor);
  }
}

export const uv: PackageManager = {
  remedy: "PyPI packages are installed with uv: see https://docs.astral.sh/uv/.",
  indexVariable: /^UV_(?:INDEX|DEFAULT_INDEX|INDEX_URL|EXTRA_INDEX_URL)$/,
  *steps({ name, version }, folder, scripts) {
    const flags = [`--cache-dir=${join(folder, CACHE)}`, "--no-python-downloads", "--color=never"];
    yield {
      title: "Making a Python environment for",
      argv: ["uv", "venv", ...flags, "--no-project", "--relocatable", venvOf(folder)],
      linksRuntime: true,
    };
    // Found before the package is there, since a wheel can put a file of its own in the place of the link.
    const python = realpathSync(pythonOf(folder));
    yield {
      title: scripts ? "Downloading and building" : "Downloading",
      argv: [
        "uv",
        ...["pip", "install", ...flags, `--python=${pythonOf(folder)}`, ...(scripts ? [] : ["--no-build"])],
        ...["--", version ? `${name}==${version}` : name],
      ],
      runsScripts: scripts,
    };
    // The server can't write to its folder, and would compile at each start. `-I -S` loads none of the package's code.
    yield {
      title: "Compiling",
      argv: [python, "-I", "-S", "-m", "compileall", "-qq", join(venvOf(folder), "lib")],
      mayFail: true,
    };
  },
  explain: (output) =>
    output.includes("--no-build") ? "To build it in the sandbox, add: --install-scripts" : undefined,
  contents(name, folder) {
    const lib = join(venvOf(folder), "lib");
    const sitePackages = join(lib, readdirSync(lib)[0] ?? "", "site-packages");
    const isItsOwn = (entry: string): boolean =>
      entry.endsWith(".dist-info") && normalised(entry.split("-")[0] ?? "") === normalised(name);
    const info = join(sitePackages, readdirSync(sitePackages).find(isItsOwn) ?? `${normalised(name)}.dist-info`);
    const version = /^Version: *(\S+)/m.exec(readFileSync(join(info, "METADATA"), "utf8"))?.[1] ?? "";
    const scripts = readFileSync(join(info, "RECORD"), "utf8").matchAll(/^(?:\.\.\/){3}bin\/(\w[^,/]*),/gm);
    return { version, programs: new Map([...scripts].map(([, own = ""]) => [own, join(binFolder(folder), own)])) };
  },
  // A package that needs a build is not installed at all without one.
  scripted: () => [],
  commandLine: (file, folder) => (isPythonScript(file) ? [pythonOf(folder), file] : [file]),
  binFolder,
};
