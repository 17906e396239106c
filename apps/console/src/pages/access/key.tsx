import type { ReactNode } from "react";
import { useClock } from "../../clock";
import { useRead } from "../../queries";
import { Loaded } from "../../ui/loaded";
import { Notice } from "../../ui/notice";
import { Card, Facts, Page } from "../../ui/page";
import { Time } from "../../ui/time";
import { AccessFacts, AuditLink, GroupLinks } from "./access-facts";
import { EditKey, type Key, SecretActions, useStatus } from "./key-actions";
import { KeyStatus, TimeOrNever } from "./keys";
import { ToolAccess, useAccessOf } from "./tool-access";

const STATES = {
  expired: "This key has expired. Give it a later expiry, and its secret works again.",
  revoked: "This key was revoked, and can't be used again.",
  unissued: "postern.toml declares this key, but it has no secret yet.",
};

function Details({ of: key }: { of: Key }): ReactNode {
  const { name, user, hint, groups, source, old_secret_until } = key;
  const status = useStatus(key);
  const overlaps = useClock(() => status === "active" && Date.parse(old_secret_until ?? "") > Date.now());
  const [query, access] = useAccessOf(name, status !== "revoked");
  const effective = status === "revoked" || status === "suspended" ? undefined : access;
  return (
    <Page
      title={name}
      badge={<KeyStatus of={key} />}
      about={source === "config" && "What it may do is set in postern.toml."}
      actions={
        <>
          <EditKey of={key} />
          <SecretActions of={key} />
        </>
      }
    >
      {status !== "active" && (
        <Notice tone="warn">
          {status === "suspended"
            ? `This key is suspended${access?.problem ? `: ${access.problem}` : ""}.`
            : STATES[status]}
        </Notice>
      )}
      <div className="columns">
        <Card title="Key" actions={<AuditLink by={{ actor: name }}>See its activity</AuditLink>}>
          <Facts
            of={{
              Person: user && <AuditLink by={{ person: user }}>{user}</AuditLink>,
              Groups: groups.length > 0 ? <GroupLinks of={groups} /> : "None",
              Secret: hint && <code>{hint}…</code>,
              "Old secret ends": overlaps && <Time of={old_secret_until} />,
              Made: key.created_at && <Time of={key.created_at} />,
              [status === "expired" ? "Expired" : "Expires"]: status !== "revoked" && hint && (
                <TimeOrNever of={key.expires_at} />
              ),
              "Last used": <TimeOrNever of={key.last_used_at} />,
            }}
          />
        </Card>
        <Card
          title="Access"
          about={groups.length > 0 && (effective ? "With what its groups give." : "Without what its groups give.")}
        >
          <AccessFacts
            of={{ ...key, ...effective, tools: key.tools }}
            patterns={groups.length > 0 ? "Its own tools" : "Tools"}
          />
        </Card>
      </div>
      {status === "active" && <ToolAccess caller={name} query={query} access={access} />}
    </Page>
  );
}

/** `name` may also be an id. A name stands for the key that has it now, or else for the last that had it. */
export function KeyPage({ name }: { name: string }): ReactNode {
  const query = useRead("keys.list", {});
  const named = query.data?.filter((key) => key.name === name || key.id === name) ?? [];
  const key = named.find(({ status }) => status !== "revoked") ?? named.at(-1);
  if (key) return <Details key={key.name} of={key} />;
  return (
    <Page title={name}>
      <Loaded query={query}>{() => <Notice tone="bad">There is no key "{name}".</Notice>}</Loaded>
    </Page>
  );
}
