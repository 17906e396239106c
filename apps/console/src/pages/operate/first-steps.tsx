import { type ReactNode, useState } from "react";
import { href } from "../../route";
import { Badge } from "../../ui/badge";
import { Card } from "../../ui/page";
import { ClientSnippet } from "../access/client-snippet";
import { NewKey } from "../access/keys";
import { AddServer } from "../catalogue/servers";

export function FirstSteps({ servers, url }: { servers: number; url: string }): ReactNode {
  const [secret, setSecret] = useState<string>();
  const done = <Badge tone="good">done</Badge>;
  return (
    <Card title="Get started">
      <ol className="steps">
        <li>
          <div className="heading">
            <p className="grow">Put an MCP server behind the gateway. {servers > 0 && done}</p>
            <div className="row">
              <AddServer primary={servers === 0} />
            </div>
          </div>
        </li>
        <li>
          <div className="heading">
            <p className="grow">For a script, or a client that can't sign in, make a narrow key. {secret && done}</p>
            <NewKey primary={servers > 0 && !secret} onMade={setSecret} />
          </div>
        </li>
        <li>
          <div className="stack">
            <p>
              Connect a client by giving it <code>{url}/mcp</code>, or <a href={href("tools")}>try a tool here</a>.
            </p>
            {secret && <ClientSnippet secret={secret} />}
          </div>
        </li>
      </ol>
    </Card>
  );
}
