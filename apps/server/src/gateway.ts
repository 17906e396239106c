import type { IncomingMessage, RequestListener, Server, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { type Logger, OPERATOR, PosternError, parseInput, type Via, word } from "@postern/core";
import { documentOf, homeAt } from "@postern/home";
import { NodeExchange, WebExchange } from "@postern/mcp-endpoint";
import { Json } from "@postern/mcp-wire";
import { pino } from "pino";
import { headOf, RequestAuthenticator } from "./auth/request-authenticator.js";
import { address, urlOf } from "./config/address.js";
import { type ConfigInput, configSchema } from "./config/config.js";
import { loadConfigFile } from "./config/configuration.js";
import { createAuthorizationServerRoutes } from "./http/authorization-server/routes.js";
import { createConsoleRoutes } from "./http/console-routes.js";
import { type HostRequest, withHostBody } from "./http/host-body.js";
import { closeAround, listenerFor, listenOn, listenOnSocket } from "./http/listeners.js";
import { createMcpRouter } from "./http/mcp-routes.js";
import { createMonitoringRoutes } from "./http/monitoring-routes.js";
import { createOAuthRoutes } from "./http/oauth-routes.js";
import { createOperatorApp, createRestApp } from "./http/rest-app.js";
import type { HostOptions } from "./module.js";
import { type InputOf, type OperationName, type OutputOf, operationNamed } from "./operations.js";
import { openServices, type Services, type ServicesOptions } from "./services.js";

export interface GatewayOptions extends HostOptions {
  /** By default `$POSTERN_HOME`, or `~/.postern`. */
  home?: string;
  /** Used in place of the home's `postern.toml`. */
  config?: ConfigInput;
  /** By default, JSON lines on stderr at the level in `$POSTERN_LOG`, or "warn". */
  logger?: Logger;
}

export interface HandleOptions {
  /** The path prefix at which the gateway is mounted. Not needed if the host strips it. */
  prefix?: string;
  /** The body as the host parsed it. By default, `request.rawBody` or `request.body`. */
  body?: unknown;
}

export interface Gateway {
  /** Answers any of the gateway's routes. Mount it in a Hono app, or in any server that speaks `fetch`. */
  fetch(request: Request, bindings?: unknown): Promise<Response>;
  /** Like `fetch`, for Node's request and response. Works in Express, Fastify or Koa, before or after body parsers. */
  handle(request: IncomingMessage, response: ServerResponse, options?: HandleOptions | (() => void)): void;
  /** Serves on an address such as "127.0.0.1:0", by default `api.listen`. */
  listen(address?: string): Promise<{ url: string; port: number }>;
  /** Runs an operation with the operator's authority, and gives what its REST route would. */
  run<Name extends OperationName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>>;
  /** Reloads, as `run("reload", {})` does, for a program that was sent SIGHUP. The audit log's source is `signal`. */
  reloadOnSignal(): Promise<OutputOf<"reload">>;
  /** Resolves when every upstream has connected, or failed its first attempt. Serving does not wait for this. */
  ready(): Promise<void>;
  /** Lets calls in flight finish, up to `limits.shutdown_timeout`, and then ends every child and connection. */
  close(): Promise<void>;
}

/** Retries for a few seconds, since an offline CLI command may be holding the home's lock. */
async function openWhenFree(options: ServicesOptions): Promise<Services> {
  for (const deadline = performance.now() + 3000; performance.now() < deadline; await sleep(50)) {
    const services = await openServices(options);
    if (services) return services;
  }
  throw new PosternError(
    "conflict",
    `Another gateway is using ${options.home.root}. Stop it, or give this one another home.`,
  );
}

function defaultLogger(): Logger {
  const levels = word(["trace", "debug", "info", "warn", "error", "fatal", "silent"]);
  return pino(
    { level: parseInput(levels, process.env.POSTERN_LOG || "warn", "POSTERN_LOG", "invalid_config") },
    process.stderr,
  );
}

/** Opens a home, and starts connecting to its upstreams. */
export async function createGateway(options: GatewayOptions = {}): Promise<Gateway> {
  const { config, logger = defaultLogger() } = options;
  const home = homeAt(options.home);
  const loadConfig: ServicesOptions["loadConfig"] = () =>
    config
      ? { config: parseInput(configSchema, config, "config", "invalid_config"), document: documentOf(config) }
      : loadConfigFile(home.config, false);
  const configFile = config ? undefined : home.config;
  const services = await openWhenFree({ home, logger, loadConfig, configFile, options, live: true });

  const authenticator = new RequestAuthenticator(services);
  const mcpRoute = createMcpRouter(services, authenticator);
  const rest = createRestApp({
    services,
    via: "rest",
    guard: (request) => authenticator.checkHostAndOrigin(headOf(request)),
    routes: [
      createMonitoringRoutes(services, authenticator, () => closing !== undefined),
      createOAuthRoutes(services, authenticator),
      createAuthorizationServerRoutes(services, options.resolver),
      ...(options.console ? [createConsoleRoutes(services, authenticator, options.console)] : []),
    ],
    challenge: (request) => authenticator.challenge(headOf(request)),
    admit: (request, read) => authenticator.admitBrowser(request, read),
  });

  const servers: Server[] = [];
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    closing ??= closeAround(servers, services.close);
    return closing;
  };
  try {
    await services.events.emitInSeries("connect");
    await services.events.emitInSeries("start");
    servers.push(await listenOnSocket(home, listenerFor(createOperatorApp(services))));
  } catch (error) {
    await close();
    throw error;
  }

  const answer = async (request: Request, bindings?: unknown): Promise<Response> => {
    const serve = mcpRoute(new URL(request.url).pathname);
    if (!serve) return rest.fetch(request, bindings);
    const exchange = new WebExchange(request, bindings);
    void serve(exchange);
    return exchange.response;
  };
  services.forwarder?.serve(answer);

  const restListener = listenerFor(rest);
  const listener: RequestListener = (request, response) => {
    const serve = mcpRoute(request.url?.split("?", 1)[0] ?? "");
    if (serve) void serve(new NodeExchange(request, response));
    else restListener(request, response);
  };

  const run = async <Name extends OperationName>(
    name: Name,
    input: InputOf<Name>,
    via: Via,
  ): Promise<OutputOf<Name>> => {
    const operation = operationNamed(name);
    await services.store.catchUp();
    const output = await services.dispatch(operation, input ?? {}, { principal: OPERATOR, via });
    return operation.http.download ? (output as OutputOf<Name>) : JSON.parse(Json.of(output).text);
  };

  return {
    async fetch(request, bindings) {
      // Hono's Node adapter passes the Node request in `bindings`, and a body parser may have left the body on it.
      const incoming: HostRequest | undefined = Object(bindings).incoming;
      const parsed = incoming?.readableEnded ? (incoming.rawBody ?? incoming.body) : undefined;
      return answer(incoming && parsed !== undefined ? withHostBody(request, incoming, parsed) : request, bindings);
    },
    handle(request: HostRequest, response, options) {
      // Express passes its `next` function as `options`, so both defaults apply.
      const { prefix = "", body = request.rawBody ?? request.body }: HandleOptions = Object(options);
      if (prefix && request.url?.startsWith(prefix))
        request.url = request.url.slice(prefix.length).replace(/^\/?/, "/");
      if (!request.readableEnded) return listener(request, response);
      listenerFor({ fetch: (asked, bindings) => answer(withHostBody(asked, request, body), bindings) })(
        request,
        response,
      );
    },
    async listen(text) {
      const wanted = text === undefined ? services.config.api.listen : parseInput(address, text, "Invalid address");
      const server = await listenOn(wanted, listener);
      servers.push(server);
      authenticator.listeningOn(wanted.host);
      const { port } = server.address() as AddressInfo;
      services.listeningAt({ host: wanted.host, port });
      return { url: urlOf({ host: wanted.host, port }), port };
    },
    run: (name, input) => run(name, input, "library"),
    reloadOnSignal: () => run("reload", {}, "signal"),
    async ready() {
      await Promise.all(services.upstreams.list().map(({ upstream }) => upstream.starting));
      services.registry.announce();
    },
    close,
  };
}
