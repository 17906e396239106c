import type { ReactNode } from "react";
import { counted } from "../../../format";
import { Markdown } from "../../../ui/markdown";
import { keyed } from "../../../ui/page";

/** The conversation that comes before a task's prompt. */
export function TaskHistory({ of, open }: { of: { role: string; content: string }[]; open?: boolean }): ReactNode {
  if (of.length === 0) return null;
  return (
    <details open={open}>
      <summary>After {counted(of.length, "earlier messages")}</summary>
      <div className="stack trace">
        {keyed(of, ({ role, content }) => (
          <div>
            <small>{role === "user" ? "Person" : "Agent"}</small>
            {role === "user" ? <p className="prose">{content}</p> : <Markdown>{content}</Markdown>}
          </div>
        ))}
      </div>
    </details>
  );
}
