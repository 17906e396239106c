import type { ReactNode } from "react";
import { type OutputOf, session } from "../../api";
import { count } from "../../format";
import { linesOf, type Texts } from "../../forms/field-values";
import { FormButton } from "../../forms/form-button";
import { caller, useRead } from "../../queries";
import { Action } from "../../ui/action";
import { Badge } from "../../ui/badge";
import { Code, CopyBlock } from "../../ui/code";
import { useSettled } from "../../ui/filters";
import { Loaded } from "../../ui/loaded";
import { Notice } from "../../ui/notice";
import { Card, Page } from "../../ui/page";
import { Table } from "../../ui/table";
import { Time } from "../../ui/time";
import { ClientSnippet } from "./client-snippet";

function Preview({ texts }: { texts: Texts }): ReactNode {
  const settled: Texts = JSON.parse(useSettled(JSON.stringify(texts)));
  const groups = useRead("groups.list", {}).data?.filter(({ name }) => linesOf(settled.groups).includes(name)) ?? [];
  const all = (field: "scopes" | "tools" | "roles"): string[] => [
    ...linesOf(settled[field]),
    ...groups.flatMap((group) => group[field]),
  ];
  const { data, error } = useRead("tools.preview", { tools: all("tools"), roles: all("roles") }, { keep: true });
  if (all("scopes").includes("admin"))
    return <Notice tone="warn">An admin key can call every tool, and change everything.</Notice>;
  if (!all("scopes").includes("tools:call")) return <Notice>Without tools:call, this key gets no tools.</Notice>;
  if (error) return <Notice tone="warn">{error.message}</Notice>;
  if (!data) return null;
  if (!data.count) return <Notice>This key would get no tools. Give it a pattern, such as mcp__SERVER__*.</Notice>;
  return (
    <>
      <p>
        This key would get {count(data.count)} {data.count === 1 ? "tool" : "tools"}:
      </p>
      <Code>{data.names.join("  ") + (data.count > data.names.length ? "  …" : "")}</Code>
    </>
  );
}

const issued = ({ key }: OutputOf<"keys.create">): ReactNode => (
  <>
    <CopyBlock title="This is the only time that the key is shown." text={key} copy="Copy key" />
    <ClientSnippet secret={key} />
  </>
);

/** Rotating one's own key ends the console session, which would hide the new secret before it could be copied. */
async function staySignedIn({ name, key }: OutputOf<"keys.rotate">): Promise<void> {
  if (name === caller()?.name) await session("POST", { key });
}

export function NewKey({ primary, onMade }: { primary: boolean; onMade?(secret: string): void }): ReactNode {
  return (
    <FormButton
      operation="keys.create"
      kind={primary ? "primary" : undefined}
      fields={{ name: {}, groups: {}, scopes: {}, tools: {} }}
      preset={{ scopes: "tools:call" }}
      submit="Make key"
      preview={(texts) => <Preview texts={texts} />}
      secret={issued}
      onDone={({ key }) => onMade?.(key)}
    >
      New key
    </FormButton>
  );
}

export function Keys(): ReactNode {
  return (
    <Page title="Keys" about="Who may do what. Only a hash of each key is stored." actions={<NewKey primary />}>
      <Card>
        <Loaded query={useRead("keys.list", {})}>
          {(keys) => (
            <Table
              rows={keys.toSorted((a, b) => Number(a.status === "revoked") - Number(b.status === "revoked"))}
              keyOf={({ id, name }) => id ?? name}
              fill="Scopes and tools"
              empty="No keys yet, so no client can connect."
              columns={{
                Name: ({ name, user }) => (user ? `${name} (${user})` : name),
                Status: ({ status, expires_at }) => (
                  <Badge until={status === "active" ? expires_at : null}>{status}</Badge>
                ),
                Key: ({ hint }) => hint && <code>{hint}…</code>,
                Groups: ({ groups }) => groups.join(", "),
                "Scopes and tools": ({ scopes, tools }) => [...scopes, ...tools].join(", "),
                Approval: ({ approval }) => approval,
                Expires: ({ expires_at }) => <Time of={expires_at} />,
                "Last used": ({ last_used_at }) => <Time of={last_used_at} />,
              }}
              actions={({ name, status }) =>
                status === "unissued" ? (
                  <FormButton
                    operation="keys.create"
                    fixed={{ name }}
                    fields={{ expires: {} }}
                    submit="Make secret"
                    secret={issued}
                  >
                    Make secret
                  </FormButton>
                ) : (
                  status !== "revoked" && (
                    <>
                      <FormButton
                        operation="keys.rotate"
                        fixed={{ name }}
                        submit="Rotate"
                        secret={issued}
                        onDone={staySignedIn}
                      >
                        Rotate
                      </FormButton>
                      <Action
                        operation="keys.revoke"
                        input={{ name }}
                        kind="danger"
                        confirm={`Revoke "${name}"? Its clients stop working at once.`}
                      >
                        Revoke
                      </Action>
                    </>
                  )
                )
              }
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
