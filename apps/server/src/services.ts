import { randomUUID } from "node:crypto";
import { Emitter, type Operation } from "@postern/core";
import { explainCorruption, lockHome } from "@postern/home";
import type { Config } from "./config/config.js";
import { Configuration, type LoadedConfig } from "./config/configuration.js";
import type { Events } from "./events.js";
import type { Module, ModuleContext } from "./module.js";
import { MODULES, type ModuleServices, SCHEMAS } from "./modules/index.js";
import { OPERATIONS } from "./operations.js";

type Context = ModuleContext<Config, Config["limits"]>;

export interface ServicesOptions extends Pick<Context, "options" | "live" | "home" | "logger"> {
  /** Called at the start, and at each reload. */
  loadConfig(): LoadedConfig;
  /** The file that `loadConfig` reads, if it reads one. */
  configFile: string | undefined;
}

/** All that the modules provide. A consumer picks the members that it needs. */
export type Services = ModuleServices &
  Pick<Context, "home" | "logger" | "limits" | "events"> & {
    readonly config: Config;
    configuration: Configuration;
    ownCommand: Context["options"]["command"];
    close(): Promise<void>;
  };

/** Opens each module in turn, giving it only the services of the modules that it needs. */
async function openModules(context: Context, services: object): Promise<void> {
  const opened = new Map<Module, unknown>();
  for (const module of MODULES as readonly Module[]) {
    const { needs = [] } = module;
    if (!needs.every((needed) => opened.has(needed)))
      throw new Error(`Module ${opened.size + 1} in MODULES needs one that is not listed before it.`);
    const provided = await module.open(Object.assign({}, context, ...needs.map((each) => opened.get(each))) as never);
    opened.set(module, provided);
    Object.assign(services, provided);
  }
}

/** Locks a home and opens every module on it, connecting to nothing. Undefined if another process has the home. */
export async function openServices({
  loadConfig,
  configFile,
  ...given
}: ServicesOptions): Promise<Services | undefined> {
  const { home, logger } = given;
  const unlock = lockHome(home);
  if (!unlock) return undefined;

  const events = new Emitter<Events<Config>>();
  const closers: (() => unknown)[] = [unlock];
  /** A step of closing that fails must not keep the others from running. */
  const attempt = async (step: () => unknown): Promise<void> => {
    try {
      await step();
    } catch (err) {
      logger.error({ err }, "A part failed to close");
    }
  };
  const close = async (): Promise<void> => {
    for (const closer of closers.splice(0).reverse()) await attempt(closer);
  };
  try {
    const configuration: Configuration = new Configuration({
      load: loadConfig,
      events,
      known: () => services.registry.catalogue.secrets.all,
    });
    const { limits } = configuration;
    const services = {
      home,
      logger,
      limits,
      events,
      close,
      ownCommand: given.options.command,
      configuration,
      get config() {
        return configuration.config;
      },
    } as Services;
    await openModules(
      {
        ...given,
        instance: randomUUID(),
        config: () => configuration.config,
        variablesIn: (config) => configuration.variablesIn(config),
        limits,
        events,
        onClose: (closer) => void closers.push(closer),
        reload: (options) => configuration.reload(options),
        schemas: SCHEMAS,
        operations: OPERATIONS satisfies readonly Operation<Services>[],
        operationServices: services as never,
      },
      services,
    );
    if (configFile) events.on("doctor", () => configuration.examine(configFile));
    closers.push(async () => {
      await Promise.all([...events.listeners("shutdown")].reverse().map(attempt));
      await Promise.all(events.listeners("drain").map(attempt));
    });
    return services;
  } catch (error) {
    await close();
    throw explainCorruption(home, error);
  }
}
