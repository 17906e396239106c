import type { PackageName } from "@postern/mcp-manager/operations";

/** One command of an installation. It runs in the folder that is being filled. */
export interface Step {
  /** For the progress report, such as "Downloading". */
  readonly title: string;
  readonly argv: readonly [string, ...string[]];
  /** Whether the package's own code may run in it. */
  readonly runsScripts?: boolean;
  /** Whether it makes links to this machine's own programs. It must then use nothing of the package. */
  readonly linksRuntime?: boolean;
  readonly mayFail?: boolean;
  /** Matches each line of output that stands for one download. */
  readonly download?: RegExp;
}

interface PackageContents {
  readonly version: string;
  /** The file of each of its programs, by name. */
  readonly programs: ReadonlyMap<string, string>;
}

/** How one kind of package is installed into a folder, and run from it. The folder may be renamed in between. */
export interface PackageManager {
  /** What to say if its command is not on the PATH. */
  readonly remedy: string;
  /** Matches the variables that tell it which registry or index to use. */
  readonly indexVariable: RegExp;
  /** Each step is asked for once the one before it has run. */
  steps(wanted: PackageName, folder: string, scripts: boolean): Iterable<Step>;
  /** What to add to the output of a step that failed, if its cause is known. */
  explain(output: string): string | undefined;
  contents(name: string, folder: string): PackageContents;
  /** The packages in the folder that have an install script. */
  scripted(folder: string): string[];
  /** The command line that runs one of its programs. */
  commandLine(file: string, folder: string): [string, ...string[]];
  /** Where the programs of the package and of its dependencies are. */
  binFolder(folder: string): string;
}

/** The package manager's cache, in the folder. It is deleted with the rest, or before the folder is put to use. */
export const CACHE = ".cache";
