import { hash, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, realpathSync, renameSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { Cancellation, type Logger, PosternError, withTimeout } from "@postern/core";
import type { PackageStore, ServerSettings } from "@postern/mcp-manager";
import type { LaunchedProcess, Launcher, Launchers, LaunchSpec } from "@postern/mcp-manager/launchers";
import { formatPackage, isPinned, type PackageName, parsePackage } from "@postern/mcp-manager/operations";
import type { Limits } from "./config.js";
import type { InstallRequest } from "./fill-folder.js";

export interface InstalledPackagesOptions {
  /** Only one `InstalledPackages` may use a home at a time. */
  home: string;
  launchers: Launchers;
  limits: Limits;
  logger: Logger;
}

/** A package's folder, which is kept until `release` even if no server names it. */
export interface HeldPackage {
  pinned: PackageName;
  folder: string;
  /** Resolves once the folder is deleted, if nothing else needs it. */
  release(): Promise<void>;
}

const FOLDER = "installed-servers";
/**
 * A folder that is being filled or deleted. It is beside `FOLDER`, since the sandbox lets a process write to an entry of
 * the home that is its working folder, but never inside `FOLDER`.
 */
const PARTIAL = `${FOLDER}.partial-`;

const packageIn = (settings: ServerSettings): PackageName => parsePackage(String(settings.package)) as PackageName;

/** Servers share a folder, unless install scripts have had a hand in it: those run under one server's settings. */
function folderName(id: string, pinned: PackageName, { install_scripts }: ServerSettings): string {
  const text = formatPackage(pinned);
  const digest = hash("sha256", JSON.stringify([text, install_scripts ? id : null])).slice(0, 12);
  return `${text.replace(/[^\w.]+/g, "-").slice(0, 100)}-${digest}`;
}

/**
 * The packages in a home's `installed-servers/`. A folder appears there only once it is complete, and is deleted when
 * no server names it and no process runs from it.
 */
export class InstalledPackages implements PackageStore {
  readonly #options: InstalledPackagesOptions;
  readonly #holds = new Set<{ name: string }>();
  /** The installations that `ensure` has begun, by folder name. */
  readonly #ensuring = new Map<string, Promise<void>>();
  /** The partial folders that are in use, by name. */
  readonly #partials = new Set<string>();
  readonly #installing = new Map<Cancellation, Promise<unknown>>();
  #deleting: Promise<unknown> = Promise.resolve();
  /** The folders that servers name. Nothing is deleted until that is known. */
  #named: string[] | undefined;

  constructor(options: InstalledPackagesOptions) {
    this.#options = { ...options, home: realpathSync(options.home) };
  }

  /** Deletes the packages that none of these servers names, and whatever a gateway that was killed has left. */
  keepOnly(servers: readonly { id: string; settings: ServerSettings }[]): void {
    const named = servers.flatMap(({ id, settings }) =>
      settings.package ? folderName(id, packageIn(settings), settings) : [],
    );
    if (this.#named?.join() === named.join()) return;
    this.#named = named;
    void this.#sweep();
  }

  /** Installs a package, unless that very version is here. */
  async install(request: InstallRequest): Promise<HeldPackage> {
    const { id, wanted, settings } = request;
    if (isPinned(wanted) && this.#has(folderName(id, wanted, settings))) return this.#hold(id, settings, wanted);
    return withTimeout(this.#options.limits, "install_timeout", (cancellation) => {
      request.cancellation.onCancel((reason) => cancellation.cancel(reason));
      const installing = this.#install({ ...request, cancellation });
      this.#installing.set(cancellation, installing);
      return installing.finally(() => this.#installing.delete(cancellation));
    });
  }

  async ensure(id: string, settings: ServerSettings, report: (line: string) => void): Promise<void> {
    const wanted = packageIn(settings);
    const name = folderName(id, wanted, settings);
    if (this.#has(name)) return;
    const ensuring =
      this.#ensuring.get(name) ??
      this.install({ id, wanted, settings, report, cancellation: new Cancellation() })
        .then(({ release }) => release())
        .finally(() => this.#ensuring.delete(name));
    this.#ensuring.set(name, ensuring);
    return ensuring;
  }

  async launch(spec: LaunchSpec, settings: ServerSettings, launcher: Launcher): Promise<LaunchedProcess> {
    const { pinned, folder, release } = this.#hold(spec.name, settings);
    try {
      const { specInPackage } = await import("./launch-spec.js");
      const child = await launcher.launch(specInPackage(spec, pinned, folder, this.#options.home));
      void child.exited.then(release);
      return { ...child, end: (options) => child.end(options).finally(release) };
    } catch (error) {
      await release();
      throw error;
    }
  }

  /** Ends the installations that are under way. */
  cancelAll(): void {
    for (const cancellation of this.#installing.keys())
      cancellation.cancel(new PosternError("cancelled", "the gateway is shutting down"));
  }

  async close(): Promise<void> {
    this.cancelAll();
    await Promise.allSettled(this.#installing.values());
    await this.#deleting;
  }

  #hold(id: string, settings: ServerSettings, pinned: PackageName = packageIn(settings)): HeldPackage {
    const hold = { name: folderName(id, pinned, settings) };
    this.#holds.add(hold);
    const release = async (): Promise<void> => {
      if (this.#holds.delete(hold) && !this.#named?.includes(hold.name)) await this.#sweep();
    };
    return { pinned, folder: join(this.#options.home, FOLDER, hold.name), release };
  }

  #has(name: string): boolean {
    return existsSync(join(this.#options.home, FOLDER, name));
  }

  async #install(request: InstallRequest): Promise<HeldPackage> {
    const { id, wanted, settings } = request;
    const { home, launchers } = this.#options;
    const { fillFolder } = await import("./fill-folder.js");
    const partial = this.#newPartial();
    try {
      mkdirSync(join(home, partial), { mode: 0o700 });
      const found = await fillFolder(join(home, partial), request, launchers);
      // A version that was asked for keeps its spelling, by which its folder is looked up: 1.0 is 1.0.0 on PyPI.
      const pinned = isPinned(wanted) ? wanted : found;
      const name = folderName(id, pinned, settings);
      mkdirSync(join(home, FOLDER), { recursive: true, mode: 0o700 });
      if (!this.#has(name)) renameSync(join(home, partial), join(home, FOLDER, name));
      return this.#hold(id, settings, pinned);
    } finally {
      await this.#delete(partial);
    }
  }

  #newPartial(): string {
    const partial = PARTIAL + randomBytes(6).toString("hex");
    this.#partials.add(partial);
    return partial;
  }

  #delete(partial: string): Promise<unknown> {
    this.#partials.add(partial);
    const deleted = rm(join(this.#options.home, partial), { recursive: true, force: true })
      .catch((err: unknown) => this.#warn(err))
      .finally(() => this.#partials.delete(partial));
    this.#deleting = Promise.all([this.#deleting, deleted]).then(() => {});
    return deleted;
  }

  /** A folder is first moved away, so that one which is half deleted can't be taken for an installed package. */
  async #sweep(): Promise<void> {
    if (!this.#named) return;
    const { home } = this.#options;
    const needed = new Set([...this.#named, ...[...this.#holds].map(({ name }) => name)]);
    try {
      const entries = readdirSync(home);
      for (const name of entries) if (name.startsWith(PARTIAL) && !this.#partials.has(name)) void this.#delete(name);
      for (const name of entries.includes(FOLDER) ? readdirSync(join(home, FOLDER)) : []) {
        if (needed.has(name) || !/^(?:npm|pypi)-.*-[0-9a-f]{12}$/.test(name)) continue;
        const partial = this.#newPartial();
        renameSync(join(home, FOLDER, name), join(home, partial));
        void this.#delete(partial);
      }
    } catch (err) {
      this.#warn(err);
    }
    await this.#deleting;
  }

  #warn(err: unknown): void {
    this.#options.logger.warn({ err }, "An unused package could not be deleted");
  }
}
