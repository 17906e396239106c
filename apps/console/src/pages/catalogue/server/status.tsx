import type { ReactNode } from "react";
import type { OutputOf } from "../../../api";
import { useClock } from "../../../clock";
import { counted, switchedOff, withoutCommands } from "../../../format";
import { Badge } from "../../../ui/badge";

export type ServerView = OutputOf<"servers.show">;

export const isUp = ({ status }: ServerView): boolean => status === "connected" || status === "idle";

/** Green only for a server that is running, with nothing for a person to look at. */
export function ServerBadge({ of: server }: { of: ServerView }): ReactNode {
  const { status, held_tools, problems } = server;
  if (status === "error") return <Badge tone="bad">down</Badge>;
  if (status === "disabled") return <Badge>off</Badge>;
  if (isUp(server) && held_tools.length > 0) return <Badge tone="warn">changes held</Badge>;
  if (isUp(server) && problems.length > 0) return <Badge tone="warn">needs a look</Badge>;
  return <Badge tone={status === "idle" ? "plain" : undefined}>{status}</Badge>;
}

/** Who switched a server or tool off, when and why. */
export function SwitchedOff({ of }: { of: Parameters<typeof switchedOff>[0] }): ReactNode {
  return useClock(() => switchedOff(of) ?? "Switched off in its settings.");
}

/** Why a server is down or slow, with the error that it printed, if it did. */
export function causeOf({ error, stderr }: ServerView): string {
  const printed = stderr.findLast((line) => /^\w*(?:error|exception|fatal)\b.*: /i.test(line));
  const cause = withoutCommands(error ?? "").replace(/^it /, "It ");
  return printed && !cause.includes(printed) ? `${cause.replace(/\.$/, "")}. ${printed}` : cause;
}

/** The one thing most worth knowing about a server now. */
export function summaryOf(server: ServerView): ReactNode {
  const { status, error, held_tools, problems, server_info } = server;
  if (status === "disabled") return <SwitchedOff of={server} />;
  if (error) return causeOf(server);
  if (held_tools.length > 0) return `${counted(held_tools.length, "changes")} to review`;
  if (problems[0]) return withoutCommands(problems[0]);
  return status === "idle" ? "Starts when it is called" : server_info;
}
