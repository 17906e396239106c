import { type Limits, messageOf, settlesWithin, withTimeout } from "@postern/core";
import { EMPTY_OBJECT } from "@postern/mcp-wire";
import type { Connection } from "./connection.js";
import { HttpRefusal, SessionExpired } from "./transports/http-refusal.js";

/** Resolves on any reply, an error included: a server without `ping` is still alive. */
export function roundTrip(connection: Connection, limits: Limits): Promise<unknown> {
  return withTimeout(limits, "connect_timeout", (cancellation) => {
    // Some servers ignore what they don't know, so a request that every server knows follows the first.
    const ask = (method: string): Promise<unknown> => connection.request(method, EMPTY_OBJECT, { cancellation });
    const first = ask(connection.greeting.era === "modern" ? "server/discover" : "ping");
    return settlesWithin(first, Math.min(1000, limits.connect_timeout / 4)).then((settled) =>
      settled ? first : Promise.any([first, ask("tools/list")]),
    );
  });
}

/** Closes the connection if the server has stopped answering. `onExpired` runs if it only forgot our session. */
export function watchHealth(connection: Connection, limits: Limits, onExpired: () => void): void {
  let checking = false;
  const check = async (): Promise<void> => {
    if (checking || connection.closeReason) return;
    checking = true;
    try {
      await roundTrip(connection, limits);
    } catch (error) {
      const refused = error instanceof HttpRefusal && error.misunderstood;
      if (error instanceof SessionExpired) onExpired();
      // A server that is busy with a call may be unable to answer meanwhile; the call has a deadline of its own.
      else if (!refused && !connection.busy) void connection.close(messageOf(error));
    }
    checking = false;
  };
  connection.onSuspect = check;
  const timer = setInterval(() => {
    if (!connection.busy && performance.now() - connection.heardAt >= limits.health_interval / 2) void check();
  }, limits.health_interval).unref();
  void connection.closed.then(() => clearInterval(timer));
}
