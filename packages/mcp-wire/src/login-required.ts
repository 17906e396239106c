import { PosternError, settlesWithin } from "@postern/core";
import { cannotAsk } from "./capabilities.js";
import { Json, type JsonObject } from "./json/json.js";
import { type Reply, RpcCode } from "./messages.js";
import type { Caller } from "./protocol.js";
import { questionForEra } from "./translate.js";

/** A link at which a person connects their account, with a promise that resolves once they have. */
export interface Invitation {
  /** Stays the same until the account changes, even if the link is replaced. */
  id: string;
  url: string;
  connected: Promise<void>;
  /** How long a call may wait for `connected`. */
  waitMs: number;
}

/** The caller has no account that the backend accepts. The request had no effect. */
export class LoginRequired extends PosternError {
  readonly invitation: Invitation | undefined;

  constructor(message: string, invitation?: Invitation) {
    super("login_required", message, { data: invitation && { url: invitation.url } });
    this.invitation = invitation;
  }
}

/** Sends the login link as a URL elicitation. A 2026 client's retry waits until the account is connected. */
export async function askToConnect(
  error: LoginRequired,
  params: Json<JsonObject>,
  caller: Caller,
  retry: () => Promise<Reply>,
): Promise<Reply> {
  const { invitation, message } = error;
  const question = Json.of<JsonObject>({ mode: "url", elicitationId: invitation?.id, url: invitation?.url, message });
  if (!invitation || cannotAsk(caller.capabilities, "elicitation/create", question)) throw error;
  if (caller.era === "legacy")
    return { error: Json.of({ code: RpcCode.UrlElicitationRequired, message, data: { elicitations: [question] } }) };

  // The key names the invitation, so that an old answer is not reused if the backend refuses the new account too.
  const key = `postern/connect-${invitation.id}`;
  const action = params.get("inputResponses")?.get(key)?.get("action")?.value;
  if (action === undefined) {
    const inputRequests = { [key]: { method: "elicitation/create", params: questionForEra(question, "modern") } };
    return { result: Json.of({ resultType: "input_required", inputRequests }) };
  }
  if (action === "accept" && (await caller.cancellation.race(settlesWithin(invitation.connected, invitation.waitMs))))
    return retry();
  throw error;
}
