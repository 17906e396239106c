import { PosternError, silentLogger } from "@postern/core";
import { readConfig } from "./config.js";
import type { Home } from "./home.js";
import { createOperatorApp } from "./rest-app.js";
import { openServices, type Services } from "./services.js";

/** Works on the stored state of a gateway that is not running. Undefined if another process has the home. */
export async function withStoredState<Result>(
  home: Home,
  work: (services: Services) => Promise<Result>,
): Promise<Result | undefined> {
  // Nothing is connected, so the secrets that the gateway's own environment would give are not needed.
  const services = await openServices({
    home,
    logger: silentLogger,
    loadConfig: () => readConfig(home.config, true),
    tools: [],
    live: false,
  });
  return services && work(services).finally(services.close);
}

/** Answers one REST request as the operator. */
export function fetchFromStoredState(home: Home, request: Request): Promise<Response | undefined> {
  return withStoredState(home, async (services) => createOperatorApp(services).fetch(request));
}

/** Encrypts all that is stored under another key: `given`, or else a new `secret.key`. Gives how many values there were. */
export async function rotateSecretKey(home: Home, given?: string): Promise<number> {
  const count = await withStoredState(home, ({ vault }) => vault.rotate(given));
  if (count !== undefined) return count;
  throw new PosternError("conflict", "Stop the gateway first. Nothing was changed.");
}
