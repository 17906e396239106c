import { memo, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { Code } from "./code";

function Link({ href = "", children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!/^(?:https?:\/\/|mailto:)/i.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

const COMPONENTS: Components = {
  a: Link,
  img: ({ src, alt }) => <Link href={src}>Image: {alt || src}</Link>,
  pre: Code,
  input: ({ checked }) => (checked ? "☑" : "☐"),
  // The page's own headings stay above any in the text.
  h1: "h3",
  h2: "h3",
};

export default memo(({ text }: { text: string }) => (
  <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
    {text}
  </ReactMarkdown>
));
