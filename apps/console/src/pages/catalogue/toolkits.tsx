import type { ReactNode } from "react";
import { count, counted } from "../../format";
import { EditAndDelete } from "../../forms/edit-and-delete";
import { FormButton } from "../../forms/form-button";
import { useRead } from "../../queries";
import { go, href } from "../../route";
import { Badge } from "../../ui/badge";
import { Loaded } from "../../ui/loaded";
import { Card, Facts, Page } from "../../ui/page";
import { Table } from "../../ui/table";
import { ToolSwitch } from "./tool-switch";

const TOOL_FIELDS = {
  name: {},
  description: {},
  function_name: {},
  input_schema: {},
  credential_provider_name: {},
  dangerous: {},
};

export function Toolkits(): ReactNode {
  const actions = (
    <>
      <FormButton
        operation="toolkits.import-openapi"
        fields={{ file: {}, toolkit: {}, base_url: {}, credential_provider_name: {}, dry_run: {} }}
        submit="Import"
        result={(report) => (
          <Facts
            of={{
              Toolkit: report.dry_run ? `${report.toolkit} (a dry run, which changed nothing)` : report.toolkit,
              Address: report.addresses.join(", "),
              Credential: report.credentials.join(", "),
              "To create a credential": report.suggested_credentials[0],
              Tokens: report.tokens,
              Added: report.added.length,
              Updated: report.updated.length,
              Changed: report.changed.join("; "),
              Reactivated: report.reactivated.join(", "),
              Deactivated: report.deactivated.join(", "),
              Skipped: report.skipped.join("; "),
              Notes: report.notes.join("; "),
            }}
          />
        )}
      >
        Import OpenAPI
      </FormButton>
      <FormButton
        operation="toolkits.create"
        kind="primary"
        fields={{ name: {}, description: {} }}
        onDone={({ slug }) => go("toolkits", slug)}
      >
        New toolkit
      </FormButton>
    </>
  );
  return (
    <Page title="Toolkits" about="Tools that are backed by HTTP endpoints and functions." actions={actions}>
      <Card>
        <Loaded query={useRead("toolkits.list", {})}>
          {(toolkits) => (
            <Table
              rows={toolkits}
              keyOf={({ id }) => id}
              fill="Description"
              empty="No toolkits yet. Any HTTP API can be one."
              columns={{
                Toolkit: ({ name, slug }) => <a href={href("toolkits", slug)}>{name}</a>,
                Grant: ({ slug }) => <code>@{slug}/*</code>,
                Tools: ({ tool_count }) => count(tool_count),
                Credentials: ({ credentials }) => credentials,
                Source: ({ source }) => (source === "config" ? "postern.toml" : "run time"),
                Description: ({ description }) => description,
              }}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}

export function Toolkit({ id }: { id: string }): ReactNode {
  const tools = useRead("toolkits.tools", { id });
  return (
    <Loaded query={useRead("toolkits.show", { id })}>
      {(toolkit) => (
        <Page
          title={toolkit.name}
          about={toolkit.description}
          actions={
            <>
              <EditAndDelete
                of="toolkits"
                which={{ id, force: true }}
                current={toolkit}
                fields={{ name: {}, description: {} }}
                confirm={`Delete "${toolkit.name}" and its ${counted(toolkit.tool_count, "tools")}?`}
                onDeleted={() => go("toolkits")}
              />
              {toolkit.source === "api" && (
                <FormButton operation="tools.register" kind="primary" fixed={{ toolkit_id: id }} fields={TOOL_FIELDS}>
                  New tool
                </FormButton>
              )}
            </>
          }
        >
          <Card>
            <Loaded query={tools}>
              {(rows) => (
                <Table
                  rows={rows}
                  keyOf={(tool) => tool.id}
                  fill="Backend"
                  empty="No tools yet."
                  columns={{
                    On: ({ name, is_active }) => <ToolSwitch name={name} enabled={is_active} />,
                    Tool: ({ name, display_name, dangerous }) => (
                      <>
                        <a href={href("tools", name)}>{name}</a> {dangerous && <Badge>dangerous</Badge>}
                        {display_name !== name && <div className="muted">{display_name}</div>}
                      </>
                    ),
                    Backend: ({ http, function_name }) => `${http?.method ?? ""} ${function_name}${http?.path ?? ""}`,
                    Credential: ({ credential_provider_name }) => credential_provider_name ?? "–",
                    Calls: ({ usage_count }) => count(usage_count),
                  }}
                  actions={(tool) => (
                    <EditAndDelete of="tools" which={{ id: tool.id }} current={tool} fields={TOOL_FIELDS} />
                  )}
                />
              )}
            </Loaded>
          </Card>
        </Page>
      )}
    </Loaded>
  );
}
