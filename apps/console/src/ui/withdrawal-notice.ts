import { useEffect, useRef } from "react";
import type { OperationName } from "../api";
import { client, forThisCaller } from "../queries";
import { toast } from "./toast";

/**
 * A dialog goes with its row, as when someone else decides the call that one is denying, and that looks like success.
 * This says that nothing was done. Call the function that it returns before closing the dialog on purpose.
 */
export function useWithdrawalNotice(operation: OperationName, title: string, isOpen: boolean): () => void {
  const dialog = useRef({ title, isExpected: false });
  dialog.current.title = title;
  useEffect(() => {
    if (!isOpen) return;
    dialog.current.isExpected = false;
    const address = location.hash;
    return forThisCaller(() => {
      const { title, isExpected } = dialog.current;
      // A write that is under way reports its own failure.
      if (isExpected || address !== location.hash || client.isMutating({ mutationKey: [operation] })) return;
      toast(`“${title}” was closed with nothing done, because what it was about has changed.`, "warn");
    }) as () => void;
  }, [operation, isOpen]);
  return () => {
    dialog.current.isExpected = true;
  };
}
