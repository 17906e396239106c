import { PosternError, settlesWithin } from "@postern/core";
import { cannotAsk } from "./capabilities.js";
import { Json, type JsonObject } from "./json/json.js";
import { type Reply, RpcCode } from "./messages.js";
import type { Caller } from "./protocol.js";
import { questionForEra } from "./translate.js";

/** A link at which a person connects their account, with a promise that resolves once they have. */
export interface Invitation {
  /** Stays until the account changes, while the link may be replaced. */
  id: string;
  url: string;
  connected: Promise<void>;
  /** How long a call may wait for that. */
  waitMs: number;
}

/** There is no account that the backend will take. The request had no effect. */
export class LoginRequired extends PosternError {
  readonly invitation: Invitation | undefined;

  constructor(message: string, invitation?: Invitation) {
    super("login_required", message, { data: invitation && { url: invitation.url } });
    this.invitation = invitation;
  }
}

/** Sends the login link to the client as a URL elicitation. A 2026 client's retry waits until the account is connected. */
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

  // An answer counts only for its own invitation: if the account then connected was refused too, there is a new one.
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
