import { LockKeyhole } from "lucide-react";
import type { ReactNode } from "react";
import { Dependents } from "../../forms/dependents";
import { EditAndDelete } from "../../forms/edit-and-delete";
import { FormButton } from "../../forms/form-button";
import { mentions } from "../../mentions";
import { useRead } from "../../queries";
import { go, href } from "../../route";
import { Action } from "../../ui/action";
import { useSearchBox } from "../../ui/filters";
import { Loaded } from "../../ui/loaded";
import { Card, Empty, Facts, Page } from "../../ui/page";
import { Table } from "../../ui/table";
import { toast } from "../../ui/toast";
import { Names } from "./access-form";
import { type Credential, credentialFields, SETTINGS, sourceOf, TYPES } from "./credential-form";

function SecretPlace({ value_env, value_file, source }: Credential): ReactNode {
  if (value_env || value_file) return <code>{value_env ? `$${value_env}` : value_file}</code>;
  return source === "config" ? "declared" : "stored";
}

const Hosts = ({ hosts = [] }: Credential): ReactNode =>
  hosts.length > 0 ? <Names of={hosts} /> : <span className="muted">none</span>;

function Changes({ of, onDeleted }: { of: Credential; onDeleted?(): void }): ReactNode {
  const current = { ...of, _source: sourceOf(of) };
  return (
    <EditAndDelete
      of="credentials"
      which={{ name: of.name }}
      current={current}
      about="Changes hold from the next call."
      fields={credentialFields(of)}
      consequences={
        <p>{of.used_by.length > 0 ? "It can be deleted once nothing uses it." : "This can't be undone."}</p>
      }
      onDeleted={() => onDeleted?.()}
    />
  );
}

export function Credentials(): ReactNode {
  const [search, searchBox] = useSearchBox("Search names and hosts");
  const create = (
    <FormButton
      operation="credentials.create"
      kind="primary"
      about="The gateway adds it to calls on their way out. Clients and models never see it."
      fields={credentialFields()}
      preset={{ type: "bearer", _source: "stored" }}
    >
      New credential
    </FormButton>
  );
  return (
    <Page
      title="Credentials"
      about="Secrets that are added to calls on their way out, and never shown."
      actions={create}
    >
      <Loaded query={useRead("credentials.list", {})}>
        {(rows) => (
          <>
            {rows.length > 0 && <div className="row">{searchBox}</div>}
            <Card>
              <Table
                rows={rows.filter(({ name, hosts = [] }) => mentions(search, name, ...hosts))}
                keyOf={({ name }) => name}
                fill="Used by"
                empty={
                  rows.length > 0 ? (
                    "No credential matches."
                  ) : (
                    <Empty icon={LockKeyhole} title="No credentials yet.">
                      Store an API's token once, and choose it for any tool or server that calls that API.
                    </Empty>
                  )
                }
                columns={{
                  Name: ({ name }) => <a href={href("credentials", name)}>{name}</a>,
                  Type: ({ type }) => TYPES[type][0],
                  Secret: (row) => <SecretPlace {...row} />,
                  Hosts: (row) => <Hosts {...row} />,
                  "Used by": ({ used_by }) => used_by.join(", ") || <span className="muted">nothing</span>,
                }}
                actions={(row) => <Changes of={row} />}
              />
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Settings({ of }: { of: Credential }): ReactNode {
  const { name, type, source } = of;
  const ofType = Object.entries(SETTINGS).map(([field, { label }]) => [label, [Object(of)[field]].flat().join(", ")]);
  const clearSession = type === "aws_sigv4" && source === "api" && (
    <Action
      operation="credentials.update"
      input={{ name, unset: ["session_token"] }}
      confirm="Delete its session token, if it has one?"
      onDone={() => toast("It has no session token now.", "good")}
    >
      Clear session token
    </Action>
  );
  return (
    <Card title="Settings" actions={clearSession}>
      <Facts
        of={{
          Type: TYPES[type][0],
          ...Object.fromEntries(ofType),
          Secret: <SecretPlace {...of} />,
          Hosts: <Hosts {...of} />,
        }}
      />
    </Card>
  );
}

export function CredentialPage({ name }: { name: string }): ReactNode {
  const query = useRead("credentials.show", { name });
  return (
    <Page title={name} actions={query.data && <Changes of={query.data} onDeleted={() => go("credentials")} />}>
      <Loaded query={query}>
        {(credential) => (
          <div className="columns">
            <Settings of={credential} />
            <Card title="Used by">
              <Dependents kind="credential" name={name} plain />
            </Card>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
