import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./badge";

const ICONS = { good: CircleCheck, info: Info, plain: Info, warn: TriangleAlert, bad: CircleAlert };

interface NoticeProps {
  tone?: Tone;
  title?: string;
  actions?: ReactNode;
  children?: ReactNode;
}

/** A banner. */
export function Notice({ tone = "plain", title, actions, children }: NoticeProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon />
      <div className="prose">
        {title && <strong>{title}</strong>}
        {children}
      </div>
      {actions}
    </div>
  );
}

/** The `warnings` in an operation's output, if it has any. */
export function Warnings({ of = [] }: { of: readonly string[] | undefined }): ReactNode {
  return of.length > 0 && <Notice tone="warn">{of.join("\n")}</Notice>;
}
