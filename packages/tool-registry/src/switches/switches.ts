import { isoTime, mayMatchUnder, PosternError, type SwitchedOff, toolMatcher } from "@postern/core";
import { defaultPrefix } from "../catalogue/names.js";
import { isTool, switchNameOf } from "../catalogue/tool.js";
import { mayRenameTo } from "../overrides/override-names.js";
import type { CallInFlight } from "../pipeline/calls-in-flight.js";
import type { Registry } from "../registry.js";

/** A server or tool that is switched off. */
export interface Switch extends SwitchedOff {
  readonly kind: "server" | "tool";
  /** A server's id, or what `switchNameOf` gives for a tool. */
  readonly name: string;
  /** False if the tool's own stored setting keeps it off. The switch then acts only if the file takes the tool over. */
  readonly enforced: boolean;
  /** The file disables the same thing, and the switch goes when the file no longer does. */
  readonly isTakenOver: boolean;
}

type Target = Pick<Switch, "kind" | "name">;

/** The port to where switches are kept. */
export interface SwitchStore {
  list(): readonly Switch[];
  /** Resolves once every gateway that shares the store has the switch. */
  save(off: Switch): Promise<void>;
  remove(target: Target): Promise<void>;
  /** Registers a listener that is called when the switches have changed, here or on another gateway. */
  watch(listener: () => void): void;
}

interface SwitchesOptions {
  store: SwitchStore;
  registry: Registry;
  /** Closes the approvals that match, so that none is left to run once the tool is back. */
  cancelApprovals(matches: (approval: { tool: string; server: string | null }) => boolean, why: string): Promise<void>;
}

const describe = ({ kind, name, by, at, reason }: Switch): string =>
  `The ${kind} "${name}" was switched off by ${by} at ${isoTime(at)}${reason ? ` (${reason})` : ""}.`;

/** Switches servers and tools off at run time, whether they are declared, stored or the host's own. */
export class Switches {
  readonly #options: SwitchesOptions;
  readonly #listeners: (() => void)[] = [];
  #known: readonly Switch[] = [];

  constructor(options: SwitchesOptions) {
    this.#options = options;
    this.#apply();
    options.store.watch(() => this.#apply());
    options.registry.onChange(() => this.#forgetLapsed());
  }

  /** `listener` is called after each change, once calls are cancelled, to stop the servers that are off. */
  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  list(): readonly Switch[] {
    return this.#known;
  }

  get(kind: Switch["kind"], name: string): Switch | undefined {
    return this.#known.find((off) => off.kind === kind && off.name === name);
  }

  /** The server's own names for those of its tools that are switched off. */
  toolsOf(server: string): string[] {
    const prefix = `mcp__${server}__`;
    return this.#known.flatMap(({ kind, name }) =>
      kind === "tool" && name.startsWith(prefix) ? [name.slice(prefix.length)] : [],
    );
  }

  /** Switching off again keeps who did it first, unless it gives a reason. */
  async turnOff(target: Target, by: string, reason: string | undefined, enforced = true): Promise<void> {
    const { store, registry, cancelApprovals } = this.#options;
    const { kind, name } = target;
    const tool = kind === "tool" ? registry.catalogue.allTools.find((each) => switchNameOf(each) === name) : undefined;
    const names = [name, ...(tool?.names ?? []), ...(tool?.aliases ?? [])];
    const earlier = this.get(kind, name);
    const off =
      earlier?.enforced && !reason ? earlier : { ...target, by, at: Date.now(), reason: reason ?? null, enforced };
    await store.save({ ...off, isTakenOver: false });
    await cancelApprovals(
      (approval) => (kind === "server" ? approval.server === name : names.includes(approval.tool)),
      `the ${kind} was switched off`,
    );
  }

  async turnOn(target: Target): Promise<void> {
    if (this.get(target.kind, target.name)) await this.#options.store.remove(target);
  }

  /** Switches on a server's tools, except those for which `staysOff` is true. */
  async turnOnToolsOf(server: string, staysOff = (_tool: string): boolean => false): Promise<void> {
    for (const tool of this.toolsOf(server))
      if (!staysOff(tool)) await this.turnOn({ kind: "tool", name: `mcp__${server}__${tool}` });
  }

  /**
   * Marks the switches that the file takes over, and removes the marked ones that it has dropped. They are not removed
   * sooner, since a replica that has yet to reload still needs them.
   */
  async followFile(isOffInFile: (target: Target) => boolean): Promise<void> {
    for (const { kind, name } of this.#known) {
      const off = this.get(kind, name);
      if (!off || off.isTakenOver === isOffInFile(off)) continue;
      await (off.isTakenOver ? this.turnOn(off) : this.#options.store.save({ ...off, isTakenOver: true }));
    }
  }

  /** The tools that a pattern asks for and that are off, with who did that and why. A server that is off lists none, so the pattern stands for them. */
  offAmong(pattern: string): { name: string; reason: string }[] {
    const { allTools, servers } = this.#options.registry.catalogue;
    const tools = allTools.filter(toolMatcher([pattern], "restrict")).flatMap((tool) => {
      const off = this.get("tool", switchNameOf(tool));
      return tool.enabled
        ? []
        : [{ name: tool.name, reason: off ? describe(off) : "it is disabled, or its pin holds it" }];
    });
    const unlisted = servers.flatMap(({ upstream, grantPrefixes }) => {
      const off = this.get("server", upstream.id);
      const isAsked =
        grantPrefixes.some((prefix) => prefix && mayMatchUnder(pattern, prefix)) || mayRenameTo(upstream, pattern);
      const name = pattern.includes("*") ? `${defaultPrefix(upstream.id)}*` : pattern;
      return off && isAsked ? [{ name, reason: describe(off) }] : [];
    });
    return [...tools, ...unlisted];
  }

  /** What `doctor` says: each thing that is off, and how to switch it on. */
  warnings(): string[] {
    const { catalogue } = this.#options.registry;
    const disabled = new Set(catalogue.allTools.filter(({ enabled }) => !enabled).map(switchNameOf));
    const exists = ({ kind, name }: Switch): boolean =>
      catalogue.servers.some(({ upstream: { id } }) =>
        kind === "server" ? id === name : name.startsWith(`mcp__${id}__`),
      );
    return this.#known
      .filter((off) => exists(off) || (off.kind === "tool" && disabled.has(off.name)))
      .map((off) => `${describe(off)} To switch it on: postern ${off.kind}s enable ${off.name}`);
  }

  /** A switch that is not enforced is of no use once its tool is active again. If it can't be removed, it is harmless. */
  #forgetLapsed(): void {
    const { store, registry } = this.#options;
    for (const off of this.#known)
      if (!off.enforced && registry.catalogue.tool(off.name)) store.remove(off).catch(() => {});
  }

  #apply(): void {
    const { store, registry } = this.#options;
    const before = this.#known;
    this.#known = store.list();
    registry.switchOff(new Map(this.#known.filter(({ kind }) => kind === "tool").map((off) => [off.name, off])));
    for (const { kind, name } of this.#known.filter((off) => !before.includes(off))) {
      const isAffected = ({ callable }: CallInFlight): boolean =>
        callable !== undefined &&
        (kind === "server" ? callable.server === name : isTool(callable) && switchNameOf(callable) === name);
      const why = `An administrator switched the ${kind} off, which cancelled the call.`;
      registry.cancelIf(
        new PosternError("halted", `${why} It did not run.`),
        (call) => !call.started && isAffected(call),
      );
      registry.cancelIf(new PosternError("halted", `${why} It may have had an effect.`), isAffected);
    }
    for (const listener of this.#listeners) listener();
  }
}
