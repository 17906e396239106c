import type { Emitter, Limits, LimitsOf, Logger, Operation, ReportFault } from "@postern/core";
import type { Resolver } from "@postern/credentials";
import type { ConfigChange, Home, VariableUse } from "@postern/home";
import type { Launcher } from "@postern/mcp-manager";
import type { Schema } from "@postern/store";
import type { Middleware, Tool, ToolSource } from "@postern/tool-registry";
import type { z } from "zod";
import type { Events } from "./events.js";

/** What the embedding program gave to `createGateway`. */
export interface HostOptions {
  /** The folder of the console's files, to serve at `/`. By default there is no console. */
  console?: string;
  /** What starts the `postern` command on this machine, in full, for the snippets of clients that run it. */
  command?: readonly [program: string, ...args: string[]];
  /** Finds the addresses of hosts that OAuth metadata or a strict process names; by default the system does. */
  resolver?: Resolver | undefined;
  /** The host's own tools, made with `defineTool`. */
  tools?: readonly Tool[];
  /** Further places that tools, prompts and resources come from. */
  sources?: readonly ToolSource[];
  /** Hooks around every tool call, made with `defineMiddleware`. They run before those that `postern.toml` names. */
  middleware?: readonly Middleware[];
  /** Further ways to start local processes. A server's `sandbox` setting chooses one by its name here. */
  launchers?: Record<string, Launcher>;
}

/** What a reload changed, or would change. `restart` marks a change that takes effect at the next start. */
export interface Reloaded {
  changes: (ConfigChange & { restart?: true })[];
  warnings: string[];
}

/** What every module is given, beside the services of the modules that it `needs`. */
export interface ModuleContext<Config, AllLimits = Limits> {
  options: HostOptions;
  /** False when the offline CLI opens the stored state of a stopped gateway. Nothing is connected then. */
  live: boolean;
  /** A random id for this run of the gateway. */
  instance: string;
  home: Home;
  logger: Logger;
  /** The configuration in force. */
  config(): Config;
  /** What came from variables in the configuration in force, or in one that a reload's events give. */
  variablesIn(config: Config): VariableUse[];
  /** Updated in place by a reload. */
  limits: AllLimits;
  events: Emitter<Events<Config>>;
  /** Registers a cleanup step. Steps run in reverse order, on close or if a later module fails to open. */
  onClose(close: () => unknown): void;
  /** Reloads the configuration, or with `dryRun` only checks it. If it throws, the running one stays in force. */
  reload(options: { dryRun: boolean }): Promise<Reloaded>;
  /** The database schemas of all modules. */
  schemas: readonly Schema[];
  operations: readonly Operation[];
  /** What the handlers of `operations` are given. It is opaque here: a module names what it needs. */
  operationServices: never;
}

type Empty = Record<never, never>;

interface Declarations<Fields, LimitFields> {
  /** Its top-level keys in `postern.toml`. */
  config?: Fields;
  /** Its keys in the `[limits]` table. */
  limits?: LimitFields;
  /** Its tables and their migrations. */
  schemas?: readonly Schema[];
}

/** One feature of the gateway. Its operations are listed in operations.ts, which must load without the features. */
export interface Module<Fields = z.ZodRawShape, LimitFields = z.ZodRawShape, Services = unknown>
  extends Declarations<Fields, LimitFields> {
  needs?: readonly Module[];
  checkConfig?(config: never, context: z.RefinementCtx): void;
  checkFile?(config: never, fault: ReportFault): unknown;
  checkFileAlone?(config: never): { errors: string[]; warnings: string[] };
  open(context: never): Services | Promise<Services>;
}

type Intersection<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

export type ConfigFieldsOf<M extends Module> = Intersection<NonNullable<M["config"]>> & Empty;
export type LimitFieldsOf<M extends Module> = Intersection<NonNullable<M["limits"]>> & Empty;
export type ServicesOf<M extends Module> = Intersection<
  M extends Module<unknown, unknown, infer Services> ? Extract<Services, object> : never
>;

type Parsed<Fields> = Fields extends z.ZodRawShape ? LimitsOf<Fields> : never;

/** Defines a module. `open` gets the services, config and limits of its `needs`, and returns its own services. */
export function defineModule<
  Needed extends Module = never,
  Fields extends z.ZodRawShape = Empty,
  LimitFields extends z.ZodRawShape = Empty,
  Services = void,
>(
  module: Declarations<Fields, LimitFields> & {
    /** These must come earlier in the list of modules. */
    needs?: readonly Needed[];
    /** Checks one setting against another, once each is valid by itself. */
    checkConfig?(config: Parsed<NoInfer<Fields & ConfigFieldsOf<Needed>>>, context: z.RefinementCtx): void;
    /**
     * For `doctor --config`, which opens no module: reports all that `open` would refuse in an empty gateway, beyond
     * the schema. It may be async. Text that names an unset variable is as written, and its faults are ignored.
     */
    checkFile?(config: Parsed<NoInfer<Fields & ConfigFieldsOf<Needed>>>, fault: ReportFault): unknown;
    /** For `doctor --config`, once the file has no other fault: what a home or a host might put right. */
    checkFileAlone?(config: Parsed<NoInfer<Fields & ConfigFieldsOf<Needed>>>): { errors: string[]; warnings: string[] };
    open(
      context: ServicesOf<Needed> &
        ModuleContext<Parsed<Fields & ConfigFieldsOf<Needed>>, Limits & Parsed<LimitFields & LimitFieldsOf<Needed>>>,
    ): Services | Promise<Services>;
  },
): Module<Fields, LimitFields, Services> {
  return module as Module<Fields, LimitFields, Services>;
}
