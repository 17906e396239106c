import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../ui/button";
import { Notice } from "../ui/notice";
import { dismiss, toasts } from "../ui/toast";

export function Toasts(): ReactNode {
  return (
    <div className="toasts" role="status">
      {toasts.useValue().map(({ text, tone }) => (
        <Notice
          key={text}
          tone={tone}
          actions={<Button kind="quiet" icon={X} label="Dismiss" onClick={() => dismiss(text)} />}
        >
          {text}
        </Notice>
      ))}
    </div>
  );
}
