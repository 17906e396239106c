import { type ReactNode, useState } from "react";
import { useRead } from "../../queries";
import { CopyBlock } from "../../ui/code";
import { Select } from "../../ui/filters";
import { Loaded } from "../../ui/loaded";
import { otherClient, titleOf } from "./client-setup";

/** What each client needs in order to connect with a key. */
export function ClientSnippet({ secret }: { secret: string }): ReactNode {
  const url = useRead("status", {}).data?.url;
  const [chosen, choose] = useState("claude-code");
  return (
    <Loaded query={useRead("clients", {}, { every: false })}>
      {(known) => {
        const all = [...known, ...(url ? [{ client: "other", ...otherClient(`${url}/mcp`, true) }] : [])];
        const options = Object.fromEntries(all.map(({ client }) => [client, titleOf(client)]));
        const snippet = all.find(({ client }) => client === chosen);
        return (
          <>
            <div className="heading">
              <h3>Connect a client with it</h3>
              <Select label="Client" options={options} value={chosen} onChange={choose} />
            </div>
            {snippet && (
              <CopyBlock
                key={chosen}
                title={snippet.place}
                text={snippet.text.replace("YOUR_KEY", secret)}
                copy="Copy snippet"
              />
            )}
          </>
        );
      }}
    </Loaded>
  );
}
