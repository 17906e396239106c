import { PosternError } from "@postern/core";

/** An HTTP response that holds no JSON-RPC message. A server error may have come after the work was done. */
export class HttpStatusError extends PosternError {
  readonly httpStatus: number;

  constructor(httpStatus: number) {
    const hint = httpStatus === 401 || httpStatus === 403 ? "; check its credentials" : "";
    const message = httpStatus < 300 ? "its answer held no reply" : `it answered HTTP ${httpStatus}${hint}`;
    super(httpStatus >= 300 && httpStatus < 500 ? "upstream_failed" : "outcome_unknown", message);
    this.httpStatus = httpStatus;
  }

  /** Whether the server is up and accepts our credentials, but does not know this kind of request. */
  get isUnsupportedRequest(): boolean {
    return this.httpStatus < 500 && ![401, 403, 429].includes(this.httpStatus);
  }
}

/** The server no longer knows our session, so it did not run the request, which is safe to send again. */
export class SessionExpired extends PosternError {
  constructor() {
    super("upstream_failed", "it no longer knows the session");
  }
}

/** The specification says 404 for an unknown session, but many servers use another 4xx and explain in the body. */
export function saysSessionIsLost(status: number, body: Buffer, inSession: boolean): boolean {
  if (inSession && (status === 404 || status === 410)) return true;
  if (![400, 401, 409, 422].includes(status)) return false;
  const said = body.toString("utf8", 0, 1024);
  const uninitialized =
    /(?:server|session|client|connection|transport) (?:\w+ )?not (?:\w+ )?initiali[sz]ed|before initiali[sz]|expect(?:ed)? initialize/i;
  // Except with a 400, the word "session" alone is not enough: it may come from a tool that has already run.
  const unknown =
    /session(?:[ _-]?id)?\S* (?:\S+ ){0,2}(?:not found|expired|invalid|unknown|terminated|not exist)|(?:invalid|unknown|expired|no such|no valid) (?:mcp[ -])?session/i;
  return uninitialized.test(said) || (inSession && (status === 400 ? /session/i : unknown).test(said));
}
