import { type Cancellation, PosternError } from "@postern/core";
import { DefinitionChanged, LoginRequired } from "@postern/mcp-wire";
import type { Connection } from "../client/connection.js";
import { SessionExpired } from "../transports/http-errors.js";
import type { ReconnectingConnection } from "./reconnecting-connection.js";

/**
 * Runs `send` on a connection that is open and responsive. It retries once, and only if the server had forgotten the
 * session, since the server then can't have acted on the first attempt.
 */
export async function deliver<Result>(
  choose: () => ReconnectingConnection | Promise<ReconnectingConnection>,
  cancellation: Cancellation,
  send: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  for (;;) {
    const choice = choose();
    const chosen = choice instanceof Promise ? await cancellation.race(choice) : choice;
    const connection = chosen.current ?? (await cancellation.race(chosen.connect()));
    const readiness = connection.health.readiness();
    if (readiness) await connection.reserve(cancellation.race(readiness));
    // The process had hung. Nothing has been sent, so the call can go to the one that replaces it.
    if (readiness && connection.closeReason) continue;
    try {
      return await send(connection);
    } catch (error) {
      if (!(error instanceof SessionExpired)) throw error;
      return await send(await cancellation.race(chosen.renew(connection)));
    }
  }
}

/** Turns a transport's failure ("it exited with status 1") into one that names the server and the call's fate. */
export function deliveryFailure(serverId: string, thrown: unknown): PosternError {
  if (thrown instanceof LoginRequired || thrown instanceof DefinitionChanged) return thrown;
  const error = PosternError.from(thrown);
  const [server, cause] = [`The server "${serverId}"`, error.message];
  const messages: Partial<Record<PosternError["code"], string>> = {
    unavailable: `${server} is unavailable, so nothing was sent to it: ${cause}`,
    outcome_unknown: `${server} was lost during the call (${cause}). Its outcome is unknown, and it was not sent again.`,
    upstream_failed: `${server} failed: ${cause}`,
  };
  return new PosternError(error.code, messages[error.code] ?? cause, error);
}
