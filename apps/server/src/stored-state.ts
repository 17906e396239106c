import { OPERATOR, PosternError, silentLogger } from "@postern/core";
import { type Config, readConfig } from "./config/config.js";
import { copyDatabase as copy, databaseUrlOf } from "./database.js";
import { type Home, homeAt } from "./home.js";
import { createOperatorApp } from "./http/rest-app.js";
import { SCHEMAS } from "./modules/index.js";
import { openServices, type Services } from "./services.js";

/** Works on the stored state of a gateway that is not running. Undefined if another process has the home. */
export async function withStoredState<Result>(
  home: Home,
  work: (services: Services) => Promise<Result>,
  overrides?: Partial<Config>,
): Promise<Result | undefined> {
  // Nothing is connected, so the secrets that the gateway's own environment would give are not needed.
  const services = await openServices({
    home,
    logger: silentLogger,
    loadConfig: () => ({ ...readConfig(home.config, true), ...overrides }),
    options: {},
    live: false,
  });
  return services && work(services).finally(services.close);
}

/** Answers one REST request as the operator. */
export function fetchFromStoredState(home: Home, request: Request): Promise<Response | undefined> {
  return withStoredState(home, async (services) => createOperatorApp(services).fetch(request));
}

export const copyDatabase = (homePath: string, databaseUrl?: string): Promise<Record<string, number>> =>
  copy(SCHEMAS, homePath, databaseUrl);

/** Encrypts all that is stored under another key: `given`, or else a new `secret.key`. Gives how many values there were. */
export async function rotateSecretKey(homePath: string, given?: string): Promise<number> {
  const home = homeAt(homePath);
  databaseUrlOf(home);
  const count = await withStoredState(home, async ({ vault, audit }) => {
    const entry = { category: "admin", name: "rotate-secret-key", principal: OPERATOR, via: "cli" } as const;
    const opened = await audit.open({ ...entry, status: "unknown" });
    let status: "ok" | "error" = "error";
    try {
      const rotated = await vault.rotate(given);
      status = "ok";
      return rotated;
    } finally {
      // The operator must learn which key is in force, whatever becomes of this write.
      await audit.record({ ...entry, status }, opened).catch(() => {});
    }
  });
  if (count !== undefined) return count;
  throw new PosternError("conflict", "Stop the gateway first. Nothing was changed.");
}
