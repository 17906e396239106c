import type { LucideIcon } from "lucide-react";
import { type MouseEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { forThisCaller } from "../queries";
import { useClickGuard } from "./click-guard";
import { toast } from "./toast";

export type Kind = "primary" | "danger" | "quiet" | "link";

/** Runs one piece of work at a time: a call that comes while the last is in flight is dropped. */
export function useSingleFlight(): [isBusy: boolean, run: (work: () => unknown) => Promise<void>] {
  const [isBusy, setBusy] = useState(false);
  // State would not yet show it to a second event in the same frame.
  const inFlight = useRef(false);
  async function run(work: () => unknown): Promise<void> {
    if (inFlight.current) return;
    const result = work();
    if (!(result instanceof Promise)) return;
    inFlight.current = true;
    setBusy(true);
    await result.finally(() => {
      inFlight.current = false;
      setBusy(false);
    });
  }
  return [isBusy, run];
}

interface ButtonProps {
  kind?: Kind;
  icon?: LucideIcon;
  /** The accessible name, for a button that shows only an icon. */
  label?: string;
  disabled?: boolean;
  /** Makes it an on/off switch. */
  checked?: boolean;
  /** What a press would act on. It makes the button ignore double clicks, and clicks meant for what was there before. */
  subject?: string;
  /** A letter that presses the button, unless the person is typing. */
  shortcut?: string;
  /** If it returns a promise, the button shows progress and is deaf until that settles. A rejection becomes a toast. */
  onClick(): unknown;
  children?: ReactNode;
}

export function Button({
  kind,
  icon: Icon,
  label,
  disabled,
  checked,
  subject,
  shortcut,
  onClick,
  children,
}: ButtonProps): ReactNode {
  const ref = useRef<HTMLButtonElement>(null);
  const isMeant = useClickGuard(ref, subject);
  const [isBusy, run] = useSingleFlight();

  function press({ detail: clicks }: MouseEvent): void {
    if (subject !== undefined && clicks > 1) return;
    if (isMeant(clicks === 0 ? "keyboard" : "pointer"))
      run(onClick).catch(forThisCaller(({ message }: Error) => toast(message, "bad")));
    else toast("The page changed just before you pressed, so nothing was done. Check it, and press again.", "info");
  }

  useEffect(() => {
    if (!shortcut) return;
    const onKey = ({ key, repeat, ctrlKey, metaKey, altKey, target }: KeyboardEvent): void => {
      if (key.toLowerCase() !== shortcut || repeat || ctrlKey || metaKey || altKey) return;
      const isTyping = (target as Element).closest("input, textarea, select, dialog");
      if (!isTyping && !ref.current?.dataset.settling) ref.current?.click();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [shortcut]);

  return (
    <button
      ref={ref}
      type="button"
      className={kind}
      title={label}
      aria-label={label}
      aria-busy={isBusy}
      aria-keyshortcuts={shortcut}
      {...(checked !== undefined && { role: "switch", "aria-checked": checked })}
      disabled={disabled}
      onClick={press}
      onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
    >
      {Icon && <Icon />}
      {children}
      {shortcut && <kbd>{shortcut}</kbd>}
    </button>
  );
}
