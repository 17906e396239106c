import { Users } from "lucide-react";
import type { ReactNode } from "react";
import { count } from "../../format";
import { Dependents } from "../../forms/dependents";
import { FormButton } from "../../forms/form-button";
import { mentions } from "../../mentions";
import { useRead } from "../../queries";
import { go, href } from "../../route";
import { Action } from "../../ui/action";
import { Badge } from "../../ui/badge";
import { useSearchBox } from "../../ui/filters";
import { Loaded } from "../../ui/loaded";
import { Card, Empty, Page } from "../../ui/page";
import { Table } from "../../ui/table";
import { AccessFacts, AccessSummary, AuditLink } from "./access-facts";
import { ACCESS_FIELDS, type Group } from "./access-form";
import { Members } from "./members";
import { ToolAccess, useAccessOf } from "./tool-access";

const FIELDS = { description: { help: "Who or what it is for." }, ...ACCESS_FIELDS };

export function Groups(): ReactNode {
  const [search, searchBox] = useSearchBox("Search groups or members");
  const create = (
    <FormButton
      operation="groups.create"
      kind="primary"
      about="Its members get this access on top of their own."
      fields={{ name: { placeholder: "support", help: "" }, ...FIELDS }}
      preset={{ scopes: "tools:call\n" }}
      submit="Make group"
      onDone={({ name }) => go("groups", name)}
    >
      New group
    </FormButton>
  );
  return (
    <Page title="Groups" about="Access that is set once, for many keys, people and agents." actions={create}>
      <Loaded query={useRead("groups.list", {})}>
        {(groups) => (
          <>
            {groups.length > 0 && <div className="row">{searchBox}</div>}
            <Card>
              <Table
                rows={groups.filter((each) =>
                  mentions(search, each.name, each.description, ...each.tools, ...each.members),
                )}
                keyOf={({ name }) => name}
                fill="Access"
                empty={
                  groups.length > 0 ? (
                    "No group matches."
                  ) : (
                    <Empty icon={Users} title="No groups yet.">
                      Give a team its tools in one place. A change to a group reaches all its members at once.
                    </Empty>
                  )
                }
                columns={{
                  Name: ({ name, description, source }) => (
                    <>
                      <a href={href("groups", name)}>{name}</a> {source === "config" && <Badge>in postern.toml</Badge>}
                      <div>
                        <small>{description}</small>
                      </div>
                    </>
                  ),
                  Access: (group) => <AccessSummary {...group} />,
                  Members: ({ members }) => count(members.length),
                }}
              />
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Changes({ of: group }: { of: Group }): ReactNode {
  const { name, source } = group;
  if (source === "config") return <small>Its access is set in postern.toml.</small>;
  return (
    <>
      <FormButton
        operation="groups.update"
        fixed={{ name }}
        current={group}
        about="Changes reach all its members at once."
        fields={FIELDS}
      >
        Edit
      </FormButton>
      <Action
        operation="groups.remove"
        input={{ name }}
        kind="danger"
        confirm={`Delete "${name}"?`}
        consequences={
          <>
            <p>A group can be deleted once it has no members, and no rule names it.</p>
            <Dependents kind="group" name={name} />
          </>
        }
        onDone={() => go("groups")}
      >
        Delete
      </Action>
    </>
  );
}

export function GroupPage({ name }: { name: string }): ReactNode {
  const query = useRead("groups.show", { name });
  const [verdicts, access] = useAccessOf(`group:${name}`, query.isSuccess);
  return (
    <Page title={name} about={query.data?.description} actions={query.data && <Changes of={query.data} />}>
      <Loaded query={query}>
        {(group) => (
          <>
            <div className="columns">
              <Card title="Access" actions={<AuditLink by={{ group: name }}>See its members' activity</AuditLink>}>
                <AccessFacts of={group} />
              </Card>
              <Members of={group} />
            </div>
            <ToolAccess caller={`group:${name}`} query={verdicts} access={access} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
