import { type ReactNode, useEffect } from "react";
import { createStore } from "../store";
import { Button } from "./button";
import { Dialog } from "./dialog";

const secret = createStore<{ title: string; content: ReactNode } | undefined>(undefined);

/** Shows what can be seen only once. It outlasts the row or page that made it, and only its Done button closes it. */
export const showSecret = (title: string, content: ReactNode): void => secret.set({ title, content });

export function SecretDialog(): ReactNode {
  const shown = secret.useValue();
  useEffect(() => {
    if (!shown) return;
    const askFirst = (event: Event): void => event.preventDefault();
    addEventListener("beforeunload", askFirst);
    return () => removeEventListener("beforeunload", askFirst);
  }, [shown]);
  if (!shown) return null;
  return (
    <Dialog title={shown.title}>
      {shown.content}
      <div className="buttons">
        <Button kind="primary" subject="secret" onClick={() => secret.set(undefined)}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
