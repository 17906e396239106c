import { type Approval, type ApprovalRow, ruleCanAllow } from "@postern/approvals";
import { redactArguments, redactText } from "@postern/audit";
import { hasScope, isoTime } from "@postern/core";
import { canonical, Json } from "@postern/mcp-wire";
import type { Button, Message } from "../chat-api.js";
import type { AppContext } from "../context.js";
import { longestFitting, shortened, visible } from "../text.js";

const MAX_FIELD_CHARS = 200;
const MAX_SUMMARY_LINES = 8;

/** A name or reason that somebody else chose, on one short line and without secrets. */
const fieldOf = (text: string, { secrets }: AppContext): string =>
  shortened(visible(redactText(secrets().text(text), MAX_FIELD_CHARS)), MAX_FIELD_CHARS);

/** The headline of a card. It stays the same when an approved call runs, which saves an edit. */
export function headlineOf({ status, decided_by }: ApprovalRow): string {
  if (status === "pending") return "A call is waiting for approval";
  if (status === "expired") return decided_by ? "Expired: it was approved, but never run" : "Expired: nobody decided";
  if (status === "cancelled") return "Cancelled";
  if (!decided_by) return "Closed: the call no longer needed approval";
  return `${status === "denied" ? "Denied" : "Approved"} by ${shortened(visible(decided_by), 80)}`;
}

function buttonsOf(approval: ApprovalRow, { people, settings }: AppContext): Button[] {
  const { approvers } = settings();
  const hasAdmin = Object.keys(approvers).some((user) =>
    hasScope(people.find(approvers, user) ?? { scopes: [] }, "admin"),
  );
  const { id } = approval;
  return [
    { label: "Approve", action: `approve:${id}`, style: "primary" },
    { label: "Deny", action: `deny:${id}`, style: "danger" },
    { label: "Deny with a reason", action: `reason:${id}` },
    ...(hasAdmin && ruleCanAllow(approval) ? [{ label: "Allow for an hour", action: `allow:${id}` }] : []),
  ];
}

function detailsOf(approval: ApprovalRow, context: AppContext): string {
  const { status, expires_at } = approval;
  const fields = {
    Caller: approval.caller,
    Person: context.principalOf(approval.caller_id)?.user,
    Client: context.queue.clientOf(approval.caller_id),
    Tool: approval.tool,
    "Held because": approval.held_because,
    Expires: status === "pending" && `${isoTime(expires_at).slice(0, 16).replace("T", " ")} UTC`,
    Reason: approval.reason,
  };
  return Object.entries(fields)
    .map(([label, value]) => (value ? `${label}: ${fieldOf(value, context)}\n` : ""))
    .join("");
}

/** A held call's message. It has buttons only while the call is pending, and only if it shows all of the arguments. */
export function cardOf(approval: Approval, context: AppContext): Message {
  const { id, status } = approval;
  const redacted = redactArguments(context.secrets().json(approval.arguments).text);
  const [args, details] = [visible(redacted), detailsOf(approval, context)];
  const url = context.consoleUrl(`approvals/${id}`);
  const cardWith = (text: string, shown: string): Message => ({
    text,
    code: `${details}Arguments: ${shown}`,
    footer: url ?? `postern approvals show ${id}`,
  });

  const whole = cardWith(headlineOf(approval), args);
  if (canonical(Json.trusted(redacted)) === canonical(approval.arguments) && context.api.fits(whole))
    return status === "pending" ? { ...whole, buttons: buttonsOf(approval, context) } : whole;

  const advice = `. Its arguments can't be shown whole here, so decide it ${url ? "in the console" : "with the CLI"}.`;
  const text = whole.text + (status === "pending" ? advice : "");
  const start = longestFitting(args, (each) => context.api.fits(cardWith(text, `${each}…`)));
  return cardWith(text, start === args ? args : `${start}…`);
}

/** The one message that stands for the held calls that have no card. */
export function summaryOf(gathered: readonly ApprovalRow[], context: AppContext): Message {
  if (gathered.length === 0)
    return { text: "The calls that were gathered here are no longer waiting, or have their own messages." };
  const counts = new Map<string, number>();
  for (const { tool, caller } of gathered) {
    const line = `${tool} from ${caller}`;
    counts.set(line, (counts.get(line) ?? 0) + 1);
  }
  const lines = [...counts]
    .sort(([, one], [, other]) => other - one)
    .slice(0, MAX_SUMMARY_LINES)
    .map(([line, count]) => `${count} × ${fieldOf(line, context)}`);
  const summary = {
    text: `${gathered.length} more ${gathered.length === 1 ? "call is" : "calls are"} waiting for approval. Each is posted as earlier ones are decided.`,
    footer: context.consoleUrl("approvals") ?? "postern approvals list",
  };
  const code = lines.join("\n") + (counts.size > lines.length ? "\n…" : "");
  return { ...summary, code: longestFitting(code, (start) => context.api.fits({ ...summary, code: start })) };
}
