import { Check } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { OutputOf } from "../../api";
import { counted } from "../../format";
import { FormButton } from "../../forms/form-button";
import { caller, useRead } from "../../queries";
import { href, useAddress, withParams } from "../../route";
import { createStore } from "../../store";
import { Button } from "../../ui/button";
import { CopyBlock } from "../../ui/code";
import { Notice } from "../../ui/notice";
import { Card } from "../../ui/page";
import { otherClient, titleOf } from "../access/client-setup";
import { AddServer } from "../catalogue/servers";

const WATCHING = { every: 2000 };

/** The keys that were made here, by client. A secret can't be shown again, so it outlasts a visit to another page. */
const madeKeys = createStore<ReadonlyMap<string, OutputOf<"keys.create">>>(new Map());

function Step({ title, isDone, children }: { title: string; isDone: boolean; children: ReactNode }): ReactNode {
  return (
    <li className={isDone ? "step done" : "step"}>
      <span className="step-mark">{isDone && <Check aria-label="Done" role="img" />}</span>
      <div className="stack">
        <h3>{title}</h3>
        {children}
      </div>
    </li>
  );
}

function MakeKey({ client, isNeeded }: { client: string; isNeeded: boolean }): ReactNode {
  return (
    <FormButton
      operation="keys.create"
      kind={isNeeded ? "primary" : "link"}
      draft={`key for ${client}`}
      title={`A key for ${client === "other" ? "your client" : titleOf(client)}`}
      about="It lets the client call these tools. You can change or revoke it under Keys."
      fixed={{ scopes: ["tools:call"] }}
      preset={{ name: client === "other" ? "" : client, tools: "*\n" }}
      fields={{ name: {}, tools: { help: "A * is every tool, including those that you add later." } }}
      submit="Make key"
      onDone={(key) => madeKeys.set(new Map(madeKeys.get()).set(client, key))}
    >
      {isNeeded ? "Make a key" : "Use a key instead"}
    </FormButton>
  );
}

/** What the client needs: the key that was made for it, or else the steps by which it signs in. */
function ClientSetup({ client, status }: { client: string; status: OutputOf<"status"> }): ReactNode {
  const secret = madeKeys.useValue().get(client)?.key;
  const { data } = useRead("clients", { sign_in: !secret }, { every: false });
  const endpoint = `${status.url}/mcp`;
  const other = (secret || status.sign_in) && {
    ...otherClient(endpoint, Boolean(secret)),
    sign_in: secret ? undefined : "Have it connect",
  };
  const snippet = client === "other" ? other : data?.find((each) => each.client === client);
  if (!data) return null;
  if (!snippet)
    return (
      <div className="row">
        <MakeKey client={client} isNeeded />
        <span className="muted">{titleOf(client)} needs one to connect.</span>
      </div>
    );
  return (
    <>
      <CopyBlock title={snippet.place} text={snippet.text.replace("YOUR_KEY", secret ?? "")} copy="Copy snippet" />
      {secret ? (
        <p className="muted">This holds the key, which can't be shown again once you finish or reload.</p>
      ) : (
        <p>
          {snippet.sign_in}
          <br />
          <span className="muted">This browser then opens a page at which you allow it. </span>
          {client !== "claude-ai" && client !== "chatgpt" && <MakeKey client={client} isNeeded={false} />}
        </p>
      )}
    </>
  );
}

/** Who has connected since the steps were opened: the key made for this client, or a sign-in of this person's. */
function useArrival(client: string): { name: string; actor: string } | undefined {
  const made = madeKeys.useValue().get(client);
  const keys = useRead("keys.list", {}, { ...WATCHING, enabled: !!made }).data;
  const signedIn = useRead("authorizations.list", {}, WATCHING).data?.filter(({ last_used_at }) => last_used_at);
  const [earlier, setEarlier] = useState<string[]>();
  if (signedIn && !earlier) setEarlier(signedIn.map(({ id }) => id));
  if (made && keys?.some(({ id, last_used_at }) => id === made.id && last_used_at))
    return { name: `The key “${made.name}”`, actor: made.name };
  const own = signedIn?.find(({ id, owner }) => owner === caller()?.name && earlier && !earlier.includes(id));
  return own && { name: `“${own.client}”`, actor: own.owner };
}

export function FirstSteps({ status, onClose }: { status: OutputOf<"status">; onClose(): void }): ReactNode {
  const [{ client }, setAddress] = useAddress({ client: "" });
  const withKey = useRead("clients", { sign_in: false }, { every: false }).data ?? [];
  const signingIn = useRead("clients", { sign_in: true }, { every: false }).data ?? [];
  const clients = new Set([...withKey, ...signingIn, { client: "other" }].map((each) => each.client));
  const arrived = useArrival(client);
  const working = status.connected + status.idle;
  const finish = (): void => {
    madeKeys.set(new Map());
    onClose();
  };
  return (
    <Card
      title="Get started"
      about="Put a server behind the gateway, and connect a client to it."
      actions={
        !arrived && (
          <Button kind="quiet" onClick={onClose}>
            Hide
          </Button>
        )
      }
    >
      <ol className="steps">
        <Step title="Add a server" isDone={working > 0}>
          {status.servers > 0 && (
            <p className="muted">
              {working} of {counted(status.servers, "servers")} working. You can{" "}
              {working > 0 ? <a href={href("tools")}>try a tool here</a> : <a href={href("servers")}>see why</a>}.
            </p>
          )}
          <div className="row">
            <AddServer primary={status.servers === 0} />
          </div>
        </Step>
        <Step title="Set up your client" isDone={!!arrived}>
          <div className="row">
            {[...clients].map((each) => (
              <button
                key={each}
                type="button"
                className="client-choice"
                aria-pressed={each === client}
                onClick={() => setAddress({ client: each }, { replace: true })}
              >
                {titleOf(each)}
              </button>
            ))}
          </div>
          {clients.has(client) && <ClientSetup client={client} status={status} />}
        </Step>
        <Step title="See it connect" isDone={!!arrived}>
          <div role="status">
            {arrived ? (
              <Notice tone="good" actions={<Button onClick={finish}>Finish</Button>}>
                {arrived.name} has connected. Its calls will be in the{" "}
                <a href={withParams(href("audit"), { actor: arrived.actor })}>audit log</a>.
              </Notice>
            ) : (
              <p className="muted">{client ? "Waiting for its first request…" : "This page will say when it has."}</p>
            )}
          </div>
        </Step>
      </ol>
    </Card>
  );
}
