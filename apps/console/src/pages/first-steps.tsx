import { type ReactNode, useState } from "react";
import { href } from "../route";
import { Badge, Card } from "../ui/parts";
import { ClientSnippet } from "./client-snippet";
import { NewKey } from "./keys";
import { AddServer } from "./servers";

export function FirstSteps({ servers }: { servers: number }): ReactNode {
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
            <p className="grow">Make a key that reaches only the tools that its client needs. {secret && done}</p>
            <NewKey primary={servers > 0 && !secret} onMade={setSecret} />
          </div>
        </li>
        <li>
          <div className="stack">
            <p>
              Connect a client, or <a href={href("tools")}>try a tool here</a>.
            </p>
            {secret && <ClientSnippet secret={secret} />}
          </div>
        </li>
      </ol>
    </Card>
  );
}
