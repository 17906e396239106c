import { silentLogger } from "@postern/core";
import { readConfig } from "./config.js";
import type { Home } from "./home.js";
import { createOperatorApp } from "./rest-app.js";
import { openServices } from "./services.js";

/**
 * Answers one REST request as the operator, from the stored state of a gateway that is not running. Undefined if
 * another process has the home.
 */
export async function fetchFromStoredState(home: Home, request: Request): Promise<Response | undefined> {
  // Nothing is connected, so the secrets that the gateway's own environment would give are not needed.
  const services = await openServices({
    home,
    logger: silentLogger,
    loadConfig: () => readConfig(home.config, true),
    tools: [],
    live: false,
  });
  if (!services) return undefined;
  try {
    return await createOperatorApp(services).fetch(request);
  } finally {
    await services.close();
  }
}
