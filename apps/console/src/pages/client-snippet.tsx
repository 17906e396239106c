import { type ReactNode, useState } from "react";
import { useRead } from "../queries";
import { Code } from "../ui/parts";

export function CopyButton({ text, children }: { text: string; children: string }): ReactNode {
  const [copied, setCopied] = useState<string>();
  // A page that is served over plain HTTP from another machine has no clipboard.
  if (!navigator.clipboard) return null;
  return (
    <button type="button" onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(text))}>
      {copied === text ? "Copied" : children}
    </button>
  );
}

export function ClientSnippet({ secret }: { secret: string }): ReactNode {
  const clients = useRead("clients", {}).data ?? [];
  const [chosen, choose] = useState("claude-code");
  const snippet = clients.find(({ client }) => client === chosen);
  if (!snippet) return null;
  const text = snippet.text.replace("YOUR_KEY", secret);
  return (
    <>
      <div className="row">
        <select aria-label="Client" value={chosen} onChange={({ target }) => choose(target.value)}>
          {clients.map(({ client }) => (
            <option key={client}>{client}</option>
          ))}
        </select>
        <span className="muted grow">{snippet.place}</span>
        <CopyButton text={text}>Copy snippet</CopyButton>
      </div>
      <Code>{text}</Code>
    </>
  );
}
