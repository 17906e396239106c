import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { CACHE, type PackageManager, type Step } from "./package-manager.js";

interface Manifest {
  version: string;
  bin?: string | Record<string, string>;
}

interface Lockfile {
  packages?: Record<string, { hasInstallScript?: boolean }>;
}

const readJson = <Value>(file: string): Value => JSON.parse(readFileSync(file, "utf8"));
const binFolder = (folder: string): string => join(folder, "node_modules", ".bin");
/**
 * A path that can't exist. `--ignore-scripts` is not enough: the .npmrc of a git dependency can name any program as
 * git, and npm 10 runs the `prepare` script of a git or folder dependency.
 */
const NO_PROGRAM = "/dev/null/no-program";
const RUN_NOTHING = ["--ignore-scripts", `--git=${NO_PROGRAM}`, `--script-shell=${NO_PROGRAM}`];

export const npm: PackageManager = {
  remedy: "Install npm, which comes with Node.js.",
  indexVariable: /^NPM_CONFIG_REGISTRY$/i,
  steps({ name, version = "latest" }, folder, scripts) {
    // Stated in full, since the user's .npmrc may say otherwise.
    const flags = [
      ...[`--prefix=${folder}`, `--cache=${join(folder, CACHE)}`, "--global=false", "--bin-links", "--package-lock"],
      ...["--no-audit", "--no-fund", "--no-update-notifier", "--no-color", "--no-progress", "--logs-max=0"],
    ];
    const download: Step = {
      title: "Downloading",
      argv: ["npm", "install", ...flags, "--save", ...RUN_NOTHING, "--loglevel=http", "--", `${name}@${version}`],
      download: /^npm http fetch GET 200 \S+\.tgz/,
    };
    const build: Step = {
      title: "Running the install scripts of",
      argv: ["npm", "rebuild", ...flags, "--ignore-scripts=false"],
      runsScripts: true,
    };
    return scripts ? [download, build] : [download];
  },
  explain: (output) =>
    /no-program|spawn ENOTDIR/.test(output)
      ? "It has a dependency in a git repository or a folder, which npm can't fetch without running its code. If you trust it, use: postern servers add NAME -- npx -y PACKAGE"
      : undefined,
  contents(name, folder) {
    const root = join(folder, "node_modules", name);
    const { version, bin = {} } = readJson<Manifest>(join(root, "package.json"));
    const declared = Object.entries(typeof bin === "string" ? { [name]: bin } : Object(bin));
    const programs = declared.flatMap(([key, path]): [string, string][] => {
      const file = join(root, join("/", String(path)));
      if (!existsSync(file)) return [];
      // Some programs look at the name that they were run by. A dependency's program may have taken that name.
      const link = join(binFolder(folder), basename(key));
      return [[basename(key), existsSync(link) && realpathSync(link) === realpathSync(file) ? link : file]];
    });
    return { version, programs: new Map(programs) };
  },
  scripted(folder) {
    const { packages = {} } = readJson<Lockfile>(join(folder, "package-lock.json"));
    return Object.entries(packages).flatMap(([path, { hasInstallScript }]) =>
      hasInstallScript && existsSync(join(folder, path)) ? path.replace(/.*node_modules\//, "") : [],
    );
  },
  commandLine: (file) => [file],
  binFolder,
};
