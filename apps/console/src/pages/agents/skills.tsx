import type { ReactNode } from "react";
import { FormButton } from "../../forms/form-button";
import { can, useRead } from "../../queries";
import { go, href } from "../../route";
import { Badge } from "../../ui/badge";
import { Loaded } from "../../ui/loaded";
import { Warnings } from "../../ui/notice";
import { Card, Page } from "../../ui/page";
import { Table } from "../../ui/table";
import { SkillHistory } from "./skill-history";

export function Skills({ agent: named }: { agent?: string }): ReactNode {
  const agents = useRead("agents.list", {});
  const names = agents.data?.agents.map(({ name }) => name) ?? [];
  const agent = named ?? (names.includes("default") ? undefined : names[0]) ?? "default";
  const skills = useRead("skills.list", { agent }, { enabled: !agents.isLoading });
  const actions = (
    <>
      {can("agents.list") ? (
        <select aria-label="Agent" value={agent} onChange={({ target }) => go("skills", target.value)}>
          {names.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      ) : (
        <input
          aria-label="Agent"
          defaultValue={agent}
          onKeyDown={({ key, currentTarget }) => key === "Enter" && go("skills", currentTarget.value)}
        />
      )}
      <FormButton
        operation="skills.create"
        kind="primary"
        fixed={{ agent }}
        fields={{ name: {}, description: {}, body: {}, triggers: {} }}
      >
        New skill
      </FormButton>
    </>
  );
  return (
    <Page title="Skills" about="An agent's instructions. Every change can be undone." actions={actions}>
      <Loaded query={skills}>
        {({ skills: rows, warnings }) => (
          <>
            <Warnings of={warnings} />
            <Card>
              <Table
                rows={rows}
                keyOf={({ name }) => name}
                fill="Description"
                empty="This agent has no skills yet."
                columns={{
                  Skill: ({ name }) => <a href={href("skills", agent, name)}>{name}</a>,
                  Scope: ({ scope }) => <Badge>{scope}</Badge>,
                  Triggers: ({ triggers }) => triggers.join(", ") || "always on",
                  Description: ({ description }) => description,
                }}
              />
            </Card>
            <SkillHistory agent={agent} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
