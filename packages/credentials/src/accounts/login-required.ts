import { type Limits, PosternError, settlesWithin } from "@postern/core";
import {
  type Caller,
  cannotAsk,
  Json,
  type JsonObject,
  type Reply,
  RpcCode,
  urlErrorAsQuestions,
} from "@postern/mcp-wire";

/** Where a person connects their account, and what settles once they have. */
export interface Invitation {
  url: string;
  connected: Promise<void>;
}

/** There is no account that the backend will take. The request had no effect. */
export class LoginRequired extends PosternError {
  readonly invitation: Invitation | undefined;

  constructor(message: string, invitation?: Invitation) {
    super("login_required", message, { data: invitation && { url: invitation.url } });
    this.invitation = invitation;
  }
}

/** Puts the link to a client that can open one. When it comes back having done so, its call waits for the person. */
export async function askToConnect(
  error: LoginRequired,
  params: Json<JsonObject>,
  caller: Caller,
  limits: Limits,
  retry: () => Promise<Reply>,
): Promise<Reply> {
  const { invitation, message } = error;
  const question = Json.of<JsonObject>({
    mode: "url",
    elicitationId: crypto.randomUUID(),
    url: invitation?.url,
    message,
  });
  if (!invitation || cannotAsk(caller.capabilities, "elicitation/create", question)) throw error;
  const asking: Reply = {
    error: Json.of({ code: RpcCode.UrlElicitationRequired, message, data: { elicitations: [question] } }),
  };
  if (caller.era === "legacy") return asking;

  const answers = params.get("inputResponses");
  const asked = urlErrorAsQuestions(asking, undefined);
  const [key = ""] = asked.result?.get("inputRequests")?.members.keys() ?? [];
  const action = answers?.get(key)?.get("action")?.value;
  if (action === undefined) return asked;
  if (
    action === "accept" &&
    (await caller.cancellation.race(settlesWithin(invitation.connected, limits.approval_wait)))
  )
    return retry();
  throw error;
}
