import { X } from "lucide-react";
import { type ReactNode, type SyntheticEvent, useId, useLayoutEffect, useRef } from "react";
import { createPortal } from "react-dom";
import { Button } from "./button";

interface DialogProps {
  title: ReactNode;
  shape?: "narrow" | "wide" | "drawer";
  /** Without this, only the dialog's own content can close it. */
  onClose?(): void;
  children: ReactNode;
}

/** The browser's own modal dialog. Those of libraries add inline styles, which the content security policy forbids. */
export function Dialog({ title, shape, onClose, children }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing gives the focus back to the opener.
    return () => element?.close();
  }, []);
  // A file picker's "cancel" bubbles, and so do the events of a dialog within this one.
  const dismiss = (event: SyntheticEvent): void => {
    if (event.target !== dialog.current) return;
    event.preventDefault();
    if (onClose) onClose();
    // A browser that doesn't know `closedby` closes a dialog at the second Escape, whatever the page says.
    else if (dialog.current.isConnected && !dialog.current.open) dialog.current.showModal();
  };
  const closedby = !onClose ? "none" : shape === "drawer" ? "any" : "closerequest";
  return createPortal(
    <dialog ref={dialog} className={shape} aria-labelledby={id} onCancel={dismiss} onClose={dismiss} {...{ closedby }}>
      <div className="stack">
        <h2 id={id}>{title}</h2>
        {children}
      </div>
      {onClose && <Button kind="quiet" icon={X} label="Close" onClick={onClose} />}
    </dialog>,
    document.body,
  );
}
