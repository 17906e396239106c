import type { ReactNode } from "react";
import { useComponent } from "../queries";

/** Parsing takes more than linear time on some inputs, so longer text is shown as it is. */
const MAX_LENGTH = 50_000;

/** Untrusted Markdown. HTML stays text, an image becomes a link, and only web and mail links are live. */
export function Markdown({ children }: { children: string }): ReactNode {
  const { data: Rendered, isPending } = useComponent("markdown", () => import("./markdown-renderer"));
  return (
    <div className="markdown" aria-busy={isPending}>
      {Rendered && children.length <= MAX_LENGTH ? <Rendered text={children} /> : <p>{children}</p>}
    </div>
  );
}
