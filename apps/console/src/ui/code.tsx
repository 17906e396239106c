import { Check, Copy } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Button } from "./button";
import { keyed } from "./page";

export function Code({ children }: { children?: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it may scroll, which a keyboard must be able to do
    <pre className="code" tabIndex={0}>
      {children}
    </pre>
  );
}

interface CopyBlockProps {
  text: string;
  /** Says what the text is, or where it goes. */
  title?: ReactNode;
  /** The button's label. */
  copy?: string;
}

/** Text with a button that copies it. */
export function CopyBlock({ text, title, copy = "Copy" }: CopyBlockProps): ReactNode {
  const [copied, setCopied] = useState(false);
  const block = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const timer = copied ? setTimeout(() => setCopied(false), 3000) : undefined;
    return () => clearTimeout(timer);
  }, [copied]);
  async function write(): Promise<void> {
    if (navigator.clipboard) return navigator.clipboard.writeText(text).then(() => setCopied(true));
    // A page that is served over plain HTTP from another machine has no clipboard API.
    getSelection()?.selectAllChildren(block.current?.querySelector("pre") as Node);
    setCopied(document.execCommand("copy"));
  }
  return (
    <div className="copy-block" ref={block}>
      <div>
        <small>{title}</small>
        <Button kind="quiet" icon={copied ? Check : Copy} onClick={write}>
          {copied ? "Copied" : copy}
        </Button>
      </div>
      <Code>{text}</Code>
    </div>
  );
}

export function Diff({ text }: { text: string }): ReactNode {
  const toneOf = (line: string): string =>
    /^(?:\+\+\+|---) /.test(line) ? "" : line.startsWith("+") ? "good" : line.startsWith("-") ? "bad" : "";
  return (
    <Code>
      {keyed(text.trimEnd().split("\n"), (line) => (
        <span className={toneOf(line)}>{line || " "}</span>
      ))}
    </Code>
  );
}
