import { pathToFileURL } from "node:url";
import { programPath } from "../harness/checkout.js";
import { freePort, LOOPBACK, startServer } from "../harness/processes.js";
import { differences } from "./differences.js";
import { asRelayed } from "./documented-changes.js";
import { installPeer, type Outcome } from "./peer.js";
import type { RealServer } from "./real-server.js";
import { directRoute, gatewayRoute, type Upstream } from "./routes.js";
import { type Route, Session, type Transcript } from "./session.js";
import { Workplace } from "./workplace.js";

export interface CompareOptions {
  /** More lines for the server's table in `postern.toml`. */
  settings: string[];
  /** Makes both runs direct and masks nothing, to show what varies by itself. */
  control: boolean;
}

/** A stdio server is left for its client to start. */
async function launch(
  server: RealServer,
  place: Workplace,
  isDirect: boolean,
): Promise<{ upstream: Upstream; stop?(): Promise<void> }> {
  place.empty();
  const own = await server.setUp(place);
  const args = [await installPeer(server), ...(own.args ?? []), ...((isDirect && own.directArgs) || [])];
  const env = { HOME: place.home, ...own.env };
  if (!server.transport) return { upstream: { command: process.execPath, args, env, cwd: place.folder } };

  const port = await freePort();
  const { stop } = await startServer({
    name: server.name,
    args: ["--import", pathToFileURL(programPath("loopback-only")).href, ...args],
    port,
    env: { ...env, PORT: String(port) },
  });
  return { upstream: { url: `http://${LOOPBACK}:${port}/${server.transport === "sse" ? "sse" : "mcp"}` }, stop };
}

async function run(server: RealServer, place: Workplace, open: (to: Upstream) => Promise<Route>): Promise<Transcript> {
  const transcript: Transcript = { steps: [], surprises: [] };
  const { upstream, stop } = await launch(server, place, open === directRoute);
  let route: Route | undefined;
  let session: Session | undefined;
  try {
    route = await open(upstream);
    session = new Session(route, place.folder, transcript);
    await session.connect();
    await session.list("tools", /inputSchema/);
    await server.work(session, place);
    return transcript;
  } finally {
    await session?.close();
    await route?.close();
    await stop?.();
  }
}

/** Does a server's work directly and then through Postern, and compares each answer. */
export async function compareServer(server: RealServer, { settings, control }: CompareOptions): Promise<Outcome> {
  const place = await Workplace.open();
  try {
    const first = await run(server, place, directRoute);
    const second = await run(server, place, control ? directRoute : (upstream) => gatewayRoute(upstream, settings));
    const unequal = first.steps.flatMap(({ label, answer }, index) => {
      const [expected, varies] = control ? [answer, []] : [asRelayed(answer), server.varies ?? []];
      return differences(expected, second.steps[index]?.answer, varies, `step ${index + 1}, ${label} `);
    });
    const tools = first.steps[0]?.answer.tools as unknown[] | undefined;
    return {
      summary: `${first.steps.length} steps, ${tools?.length} ${tools?.length === 1 ? "tool" : "tools"} listed`,
      problems: [
        ...first.surprises.map((surprise) => `directly, ${surprise}`),
        ...second.surprises.map((surprise) => `${control ? "directly again" : "through Postern"}, ${surprise}`),
        ...unequal,
      ],
    };
  } finally {
    await place.close();
  }
}
