import { type ReactNode, useState } from "react";
import { useRead } from "../../queries";
import { CopyBlock } from "../../ui/code";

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
      </div>
      <CopyBlock title={snippet.place} text={text} copy="Copy snippet" />
    </>
  );
}
