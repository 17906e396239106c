import { Toolbox } from "lucide-react";
import type { ReactNode } from "react";
import type { OutputOf } from "../../../api";
import { count } from "../../../format";
import { FormButton } from "../../../forms/form-button";
import { useRead } from "../../../queries";
import { go, href } from "../../../route";
import { Loaded } from "../../../ui/loaded";
import { Notice } from "../../../ui/notice";
import { Card, Empty, Facts, Page } from "../../../ui/page";
import { Table } from "../../../ui/table";
import { ACCOUNT_FIELDS } from "../account-fields";
import { DryRun } from "../dry-run";

export const TOOLKIT_FIELDS = { name: { placeholder: "Billing", help: "" }, description: {}, ...ACCOUNT_FIELDS };

const listed = (items: string[]): ReactNode =>
  items.length > 0 && (
    <details>
      <summary>{count(items.length)}</summary>
      <p className="prose">{items.join("\n")}</p>
    </details>
  );

function imported(report: OutputOf<"toolkits.import-openapi">): ReactNode {
  const { toolkit, toolkit_id: id, dry_run: isPreview } = report;
  return (
    <>
      <Facts
        of={{
          Toolkit: id && !isPreview ? <a href={href("toolkits", id)}>{toolkit}</a> : toolkit,
          Calls: report.addresses.join(", "),
          Credential: report.credentials.join(", "),
          "Tokens to list it": report.tokens && count(report.tokens),
          [isPreview ? "To add" : "Added"]: listed(report.added) || 0,
          "Already there": listed(report.updated),
          Changed: listed(report.changed),
          "Switched on again": listed(report.reactivated),
          "Gone, so switched off": listed(report.deactivated),
          Skipped: listed(report.skipped),
          "Flaws in the document": listed(report.notes),
        }}
      />
      {report.suggested_credentials.length > 0 && (
        <Notice tone="warn">
          This API asks callers to authenticate. Make a credential for it under{" "}
          <a href={href("credentials")}>Credentials</a>, and import with that.
        </Notice>
      )}
    </>
  );
}

function ImportOpenApi(): ReactNode {
  return (
    <FormButton
      operation="toolkits.import-openapi"
      fields={{
        file: { label: "Document", help: "Its URL, or the JSON or YAML itself." },
        toolkit: { label: "Toolkit" },
        base_url: { sensitive: true },
        credential_provider_name: {},
        tags: { label: "Only these tags", help: "", more: true },
        operations: { label: "Only these operations", help: "By id, or as GET /pets. * matches anything.", more: true },
        dry_run: false,
        files: false,
        file_name: false,
        source: false,
      }}
      preview={(texts) => (
        <DryRun operation="toolkits.import-openapi" texts={texts}>
          {imported}
        </DryRun>
      )}
      progress
      submit="Import"
      result={imported}
    >
      Import OpenAPI
    </FormButton>
  );
}

export function Toolkits(): ReactNode {
  const actions = (
    <>
      <ImportOpenApi />
      <FormButton
        operation="toolkits.create"
        kind="primary"
        about="A set of tools that can be granted together. You add its tools next."
        fields={TOOLKIT_FIELDS}
        onDone={({ slug }) => go("toolkits", slug)}
      >
        New toolkit
      </FormButton>
    </>
  );
  return (
    <Page title="Toolkits" about="Tools made from HTTP APIs and your own functions." actions={actions}>
      <Card>
        <Loaded query={useRead("toolkits.list", {})}>
          {(toolkits) => (
            <Table
              rows={toolkits}
              keyOf={({ id }) => id}
              fill="Description"
              empty={
                <Empty icon={Toolbox} title="No toolkits yet.">
                  Any HTTP API can be one. Import its OpenAPI document, or add its tools one by one.
                </Empty>
              }
              columns={{
                Toolkit: ({ name, slug }) => <a href={href("toolkits", slug)}>{name}</a>,
                Tools: ({ tool_count }) => count(tool_count),
                "Granted as": ({ slug }) => <code>@{slug}/*</code>,
                Description: ({ description }) => description,
              }}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
