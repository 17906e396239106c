import { Plug } from "lucide-react";
import type { ReactNode } from "react";
import type { OutputOf } from "../../api";
import { FormButton } from "../../forms/form-button";
import { Radios } from "../../forms/inputs";
import { listed, PersonPicker, picker } from "../../forms/pickers";
import { mentions } from "../../mentions";
import { caller, useRead } from "../../queries";
import { Action } from "../../ui/action";
import { Badge, type Tone } from "../../ui/badge";
import { CopyBlock } from "../../ui/code";
import { useSearchBox } from "../../ui/filters";
import { Loaded } from "../../ui/loaded";
import { Notice } from "../../ui/notice";
import { Card, Empty, Page } from "../../ui/page";
import { Table } from "../../ui/table";
import { Time } from "../../ui/time";

type Connection = OutputOf<"connections.list">[number];

const STATES: Record<Connection["status"], { label: string; tone: Tone; means?: string }> = {
  working: { label: "working", tone: "good" },
  untried: { label: "not tried yet", tone: "plain", means: "The first call will show whether the token works." },
  failing: { label: "failing", tone: "bad" },
  unused: { label: "not in use", tone: "warn", means: "Its server or toolkit is gone, or has another address." },
};

const kindOf = (target: string): string => (target.startsWith("@") ? "Toolkit" : "Server");

const TargetPicker = picker(
  listed("connections.targets", (rows) => rows.map(({ target }) => ({ value: target, about: kindOf(target) }))),
);

const isAdmin = (): boolean => caller()?.scopes.includes("admin") ?? false;

/** Storing a token proves nothing of it, so this does not say "connected". */
function outcome({ url }: OutputOf<"connections.connect">): ReactNode {
  if (!url)
    return (
      <Notice tone="info" title="The token is stored.">
        The list shows whether it works, once a call has used it.
      </Notice>
    );
  return (
    <>
      <Notice title="Nothing is connected yet.">
        The person whose account it is finishes at this link, which only they can use.{" "}
        <a href={url} target="_blank" rel="noreferrer">
          Open it in a new tab
        </a>
      </Notice>
      <CopyBlock text={url} copy="Copy link" />
    </>
  );
}

function Connect({ target, user, children }: { target?: string; user?: string; children: string }): ReactNode {
  return (
    <FormButton
      operation="connections.connect"
      kind={target ? undefined : "primary"}
      {...(target && {
        fixed: { target, ...(user && { user }) },
        title: `Connect ${user ? `${user}'s` : "an"} account at ${target}`,
      })}
      about="A person's calls there are then made with their own account."
      fields={{
        target: { label: "Server or toolkit", help: "", placeholder: "Choose one", widget: TargetPicker },
        user: isAdmin() && {
          label: "Person",
          help: "Whose account it is.",
          placeholder: caller()?.user ?? "",
          required: !caller()?.user,
          widget: PersonPicker,
        },
        _how: {
          label: "How",
          widget: Radios,
          options: {
            token: "Paste a personal token",
            link: "Get a link\nThe person signs in there, or pastes the token themselves.",
          },
        },
        token: {
          help: "It is stored encrypted, and never shown.",
          required: true,
          when: ({ _how }) => _how === "token",
        },
      }}
      preset={{ _how: "token" }}
      submit="Connect"
      result={outcome}
    >
      {children}
    </FormButton>
  );
}

function Disconnect({ target, user }: Connection): ReactNode {
  return user ? (
    <Action
      operation="connections.revoke"
      input={{ target, user }}
      kind="danger"
      confirm={`Disconnect ${user} from "${target}"?`}
      consequences={<p>Their tokens are deleted, and their calls there fail until they connect again.</p>}
    >
      Revoke
    </Action>
  ) : (
    <Action
      operation="servers.logout"
      input={{ id: target }}
      kind="danger"
      confirm={`Log out of "${target}"?`}
      consequences={<p>Its tools stop working for everyone who shares this login.</p>}
    >
      Log out
    </Action>
  );
}

export function Connections(): ReactNode {
  const targets = useRead("connections.targets", {}).data;
  const [search, searchBox] = useSearchBox("Search people or servers");
  const mayConnect = isAdmin() || Boolean(caller()?.user);
  const missing = (caller()?.user && targets?.filter(({ connected }) => !connected)) || [];
  const none = (
    <Empty icon={Plug} title="No accounts are connected.">
      {targets?.length === 0
        ? "No server or toolkit that you can use asks each person for an account of their own."
        : "Connect one, and that person's calls are made with their own account."}
    </Empty>
  );
  return (
    <Page
      title="Connections"
      about="Accounts at servers and toolkits: people's own, and servers' shared logins."
      actions={mayConnect && Boolean(targets?.length) && <Connect>Connect an account</Connect>}
    >
      {!mayConnect && (
        <Notice>This key stands for no person, so it can have no accounts. An administrator can give it one.</Notice>
      )}
      {missing.length > 0 && (
        <Notice tone="info" title="You have no account connected at:">
          {missing.map(({ target }) => target).join(", ")}
        </Notice>
      )}
      <Loaded query={useRead("connections.list", {})}>
        {(rows) => (
          <>
            {rows.length > 0 && <div className="row">{searchBox}</div>}
            <Card>
              <Table
                rows={rows.filter(({ target, user, status }) => mentions(search, target, user, status))}
                keyOf={({ target, user, in_use, connected_at }) => `${target} ${user} ${in_use || connected_at}`}
                fill="Status"
                empty={rows.length > 0 ? "No account matches." : none}
                columns={{
                  At: ({ target }) => target,
                  Person: ({ user }) => user ?? <span className="muted">shared by all</span>,
                  Status: ({ status, error }) => (
                    <div className="state">
                      <Badge tone={STATES[status].tone}>{STATES[status].label}</Badge>{" "}
                      <small>{(status === "failing" && error) || STATES[status].means}</small>
                    </div>
                  ),
                  With: ({ issuer, scope }) => (
                    <>
                      {issuer ? `Sign-in at ${issuer.replace(/^https?:\/\//, "")}` : "Personal token"}
                      <div>
                        <small>{scope}</small>
                      </div>
                    </>
                  ),
                  Added: ({ connected_at }) => <Time of={connected_at} />,
                }}
                actions={(row) => (
                  <>
                    {row.user && row.in_use && (
                      <Connect target={row.target} user={row.user}>
                        Reconnect
                      </Connect>
                    )}
                    <Disconnect {...row} />
                  </>
                )}
              />
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}
