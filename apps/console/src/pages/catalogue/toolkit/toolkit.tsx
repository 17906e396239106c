import { Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { count, counted } from "../../../format";
import { EditAndDelete } from "../../../forms/edit-and-delete";
import { FormButton } from "../../../forms/form-button";
import { useRead } from "../../../queries";
import { go } from "../../../route";
import { Badge } from "../../../ui/badge";
import { useSearchBox } from "../../../ui/filters";
import { Loaded } from "../../../ui/loaded";
import { Card, Empty, Page } from "../../../ui/page";
import { usePaging } from "../../../ui/paging";
import { Table } from "../../../ui/table";
import { ToolSwitch } from "../tool/tool-switch";
import { ToolLink } from "../tool/tool-table";
import { inForm, isUrl, type ToolRecord, toolForm } from "./tool-form";
import { TOOLKIT_FIELDS } from "./toolkits";

const requestOf = ({ http, function_name: target }: ToolRecord): string =>
  isUrl(target) ? `${http?.method ?? "POST"} ${target}${http?.path ?? ""}` : `functions/${target}.mjs`;

function ToolkitTools({ id, total }: { id: string; total: number }): ReactNode {
  const [search, box] = useSearchBox("Search tools");
  const paging = usePaging();
  // One more than a page, to learn whether another follows.
  const input = { id, q: search || undefined, limit: paging.size + 1, offset: paging.offset };
  const query = useRead("toolkits.tools", input, { keep: true });
  const none = (
    <Empty icon={Wrench} title="No tools yet.">
      Each tool makes one HTTP request, or runs one function.
    </Empty>
  );
  return (
    <Card>
      <div className="row">{box}</div>
      <Loaded query={query}>
        {(tools) => (
          <Table
            rows={tools.slice(0, paging.size)}
            paging={{ ...paging, total: search ? undefined : total, hasMore: tools.length > paging.size }}
            keyOf={(tool) => tool.id}
            fill="Runs"
            empty={search ? "No tool matches that." : none}
            columns={{
              Tool: ({ name, display_name, dangerous, is_active }) => (
                <div className="tool-cell">
                  <ToolSwitch name={name} enabled={is_active} />
                  <div>
                    <ToolLink name={name} /> {dangerous && <Badge>dangerous</Badge>}
                    {display_name !== name && <div className="muted">{display_name}</div>}
                  </div>
                </div>
              ),
              Runs: requestOf,
              Credential: ({ credential_provider_name }) => credential_provider_name,
              Calls: ({ usage_count }) => count(usage_count),
            }}
            actions={(tool) => (
              <EditAndDelete
                of="tools"
                which={{ id: tool.id }}
                current={inForm(tool)}
                about="Clients see the change at once."
                {...toolForm(tool)}
              />
            )}
          />
        )}
      </Loaded>
    </Card>
  );
}

export function Toolkit({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useRead("toolkits.show", { id })}>
      {(toolkit) => (
        <Page
          title={toolkit.name}
          badge={<span className="badge">@{toolkit.slug}/*</span>}
          about={toolkit.description}
          actions={
            <>
              <EditAndDelete
                of="toolkits"
                which={{ id, force: true }}
                current={toolkit}
                about={`Grants go on naming it @${toolkit.slug}, whatever it is called.`}
                fields={TOOLKIT_FIELDS}
                confirm={`Delete "${toolkit.name}" and its ${counted(toolkit.tool_count, "tools")}?`}
                onDeleted={() => go("toolkits")}
              />
              {toolkit.source === "api" && (
                <FormButton
                  operation="tools.register"
                  kind="primary"
                  fixed={{ toolkit_id: id }}
                  about="One request to an HTTP API, or one function."
                  {...toolForm()}
                >
                  New tool
                </FormButton>
              )}
            </>
          }
        >
          <ToolkitTools id={id} total={toolkit.tool_count} />
        </Page>
      )}
    </Loaded>
  );
}
