import { type Approval, ruleCanAllow } from "@postern/approvals";
import { hasScope, PosternError, type Principal, Serial } from "@postern/core";
import type { IncomingMessage, Press } from "../chat-api.js";
import type { AppContext } from "../context.js";
import { shortened } from "../text.js";
import { cardOf, headlineOf } from "./card.js";

const MAX_REASON_CHARS = 1000;

interface Attempt {
  user: string;
  chat: string | undefined;
  /** The approval's id. */
  id: string;
}

/** Acts on the buttons of held calls. A refusal is thrown as a `PosternError`, whose message is for the person. */
export class Decisions {
  readonly #context: AppContext;
  /** One at a time, so that of two presses the second finds the call decided. */
  readonly #serial = new Serial();

  constructor(context: AppContext) {
    this.#context = context;
  }

  /** Returns what to tell the person, or undefined if they were shown a form instead. */
  async press(press: Press, verb: string, id: string): Promise<string | undefined> {
    const attempt = { user: press.user, chat: press.chat, id };
    if (verb === "deny") return this.#deny(attempt, press.input);
    if (verb === "reason") return this.#askForReason(attempt, press);
    if (verb === "approve" || verb === "allow") return this.#approve(attempt, verb === "allow");
    throw new PosternError("invalid_input", "This button no longer does anything.");
  }

  /** If the message answers a request for a reason, denies that call and returns what to say. */
  async reply({ user, chat, text, replyTo }: IncomingMessage): Promise<string | undefined> {
    const prompts = replyTo === undefined ? [] : await this.#context.records.posts("prompt");
    const id = prompts.find((post) => post.chat === chat && post.message_id === replyTo)?.approval_id;
    return id ? this.#deny({ user, chat, id }, text) : undefined;
  }

  #approve(attempt: Attempt, forAnHour: boolean): Promise<string> {
    return this.#serial.run(async () => {
      const { approval, principal } = await this.#admit(attempt);
      const { id, caller, tool } = approval;
      if (forAnHour && !hasScope(principal, "admin"))
        await this.#refuse(attempt, principal, "Only an administrator may add a rule. You can approve this one call.");
      if (forAnHour && !ruleCanAllow(approval))
        throw new PosternError("invalid_input", "No rule can lift this hold. You can approve this one call.");
      const call = { principal, via: "chat" } as const;
      // First, so that a press which comes too late adds no rule.
      await this.#context.run("approvals.approve", { id, ...(forAnHour && { reason: "Allow for an hour" }) }, call);
      if (!forAnHour) return "Approved.";
      return this.#context.run("rules.add", { action: "approve", caller, tools: [tool], expires: "1h" }, call).then(
        () => `Approved. For an hour, ${caller} may call ${tool} without asking.`,
        (thrown: unknown) =>
          `Approved, but no rule was added: ${PosternError.reported(thrown, this.#context.logger).message}`,
      );
    });
  }

  #deny(attempt: Attempt, typed: string | undefined): Promise<string> {
    return this.#serial.run(async () => {
      const { principal } = await this.#admit(attempt);
      const reason = shortened(typed?.trim() ?? "", MAX_REASON_CHARS);
      await this.#context.run(
        "approvals.deny",
        { id: attempt.id, ...(reason && { reason }) },
        { principal, via: "chat" },
      );
      return "Denied.";
    });
  }

  async #askForReason(attempt: Attempt, press: Press): Promise<string | undefined> {
    const { outbox, records, settings, closed } = this.#context;
    const { id } = attempt;
    const { principal } = await this.#admit(attempt);
    if (press.openForm) {
      const label = "Why? The caller is told this.";
      await press.openForm({ title: "Deny the call", label, action: `deny:${id}`, maxLength: MAX_REASON_CHARS });
      return undefined;
    }
    const chat = settings().approvals_to as string;
    const text = `${principal.name}, reply to this message with your reason to deny ${id}. The caller is told it.`;
    const message_id = await outbox.post(chat, { text, asksForReply: true }, closed);
    await records.save({ chat, message_id, kind: "prompt", approval_id: id, shown: "", posted_at: Date.now() });
    return "Reply with your reason.";
  }

  /** Throws unless this user may decide this call, here and now. */
  async #admit(attempt: Attempt): Promise<{ approval: Approval; principal: Principal }> {
    const { people, queue, settings } = this.#context;
    const { approvers, approvals_to } = settings();
    const { user, chat = approvals_to, id } = attempt;
    const principal = people.find(approvers, user, ["approvals:write"]);
    if (!principal) {
      const why = Object.hasOwn(approvers, user)
        ? "your access to the gateway has ended"
        : "you are not a listed approver";
      return this.#refuse(attempt, undefined, `You may not decide this call: ${why}. Your user id is ${user}.`);
    }
    if (!approvals_to || chat !== approvals_to)
      return this.#refuse(attempt, principal, "Held calls are not decided in this chat.");
    const approval = await queue.get(id);
    if (approval.status !== "pending")
      throw new PosternError(
        "conflict",
        `This call is already settled, so nothing was changed. ${headlineOf(approval)}.`,
      );
    if (people.isAmong(principal, JSON.parse(approval.caused_by)))
      return this.#refuse(attempt, principal, "You caused this call, so you can't decide it. Ask another approver.");
    if (!cardOf(approval, this.#context).buttons)
      return this.#refuse(attempt, principal, "This call can't be shown whole here, so decide it in the console.");
    return { approval, principal };
  }

  async #refuse({ user, id }: Attempt, principal: Principal | undefined, message: string): Promise<never> {
    const { audit, name } = this.#context;
    const detail = `The user ${user} of the chat app "${name}" tried to decide ${id}, and was told: ${message}`;
    const entry = {
      category: "auth",
      name: "chat_decision",
      principal,
      via: "chat",
      status: "denied",
      detail,
    } as const;
    await (principal ? audit.record(entry) : audit.recordRefusal(entry));
    throw new PosternError("forbidden", message);
  }
}
