import { BookOpen } from "lucide-react";
import type { ReactNode } from "react";
import { OperationForm } from "../../../forms/operation-form";
import { can, useRead } from "../../../queries";
import { go, href, navigate, useAddress } from "../../../route";
import { Badge } from "../../../ui/badge";
import { Button } from "../../../ui/button";
import { Select, useSearchBox } from "../../../ui/filters";
import { Loaded, Skeleton } from "../../../ui/loaded";
import { Warnings } from "../../../ui/notice";
import { Card, Empty, Page } from "../../../ui/page";
import { usePagedRead } from "../../../ui/paging";
import { Table } from "../../../ui/table";
import { Tabs } from "../../../ui/tabs";
import { previewOf, SKILL_FIELDS } from "./skill-fields";
import { SkillHistory } from "./skill-history";

/** A page, not a dialog, so that a reload comes back to what was typed. */
function NewSkill({ agent }: { agent: string }): ReactNode {
  return (
    <Page title="New skill" about={`For ${agent}. What you type is kept in this tab until you save or cancel.`}>
      <Card>
        <OperationForm
          operation="skills.create"
          fixed={{ agent }}
          fields={{ name: { placeholder: "standup", help: "" }, ...SKILL_FIELDS }}
          preview={previewOf}
          onCancel={() => go("skills", agent)}
          onDone={({ revisions }) => navigate(href("skills", agent, revisions[0]?.skill ?? ""), { replace: true })}
        />
      </Card>
    </Page>
  );
}

function SkillList({ agent }: { agent: string }): ReactNode {
  const [search, box] = useSearchBox("Search skills");
  const [query, paging] = usePagedRead("skills.list", { agent, query: search || undefined });
  const none = (
    <Empty icon={BookOpen} title="This agent has no skills yet.">
      A skill is a page of instructions for one kind of job.
    </Empty>
  );
  return (
    <Card>
      <div className="row">{box}</div>
      <Loaded query={query}>
        {({ skills, warnings }) => (
          <>
            <Warnings of={warnings} />
            <Table
              rows={skills}
              paging={paging}
              keyOf={({ name }) => name}
              fill="Description"
              empty={search ? "No skill matches." : none}
              columns={{
                Skill: ({ name, scope }) => (
                  <>
                    <a href={href("skills", agent, name)}>{name}</a> {scope === "global" && <Badge>global</Badge>}
                  </>
                ),
                Description: ({ description }) => description,
                Triggers: ({ triggers }) => triggers.join(", ") || "–",
              }}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function Skills({ agent: named }: { agent?: string }): ReactNode {
  const agents = useRead("agents.list", {});
  const [address] = useAddress({ new: "" });
  const names = agents.data?.agents.map(({ name }) => name) ?? [];
  const agent = named ?? (names.includes("default") ? undefined : names[0]) ?? "default";
  if (!named && agents.isLoading) return <Skeleton />;
  if (address.new && can("skills.create")) return <NewSkill agent={agent} />;
  const actions = (
    <>
      {can("agents.list") ? (
        <Select
          label="Agent"
          value={agent}
          options={Object.fromEntries(names.map((name) => [name, name]))}
          onChange={(name) => go("skills", name)}
        />
      ) : (
        <input
          aria-label="Agent"
          defaultValue={agent}
          onKeyDown={({ key, currentTarget }) => key === "Enter" && go("skills", currentTarget.value)}
        />
      )}
      {can("skills.create") && (
        <Button kind="primary" onClick={() => navigate(`${href("skills", agent)}?new=skill`)}>
          New skill
        </Button>
      )}
    </>
  );
  return (
    <Page title="Skills" about="An agent's instructions. Every change can be undone." actions={actions}>
      <Tabs
        of={{
          skills: { title: "Skills", content: <SkillList agent={agent} /> },
          history: { title: "History", content: <SkillHistory agent={agent} /> },
        }}
      />
    </Page>
  );
}
