import type { ReactNode } from "react";
import { FormButton } from "../../forms/form-button";
import { OperationForm } from "../../forms/operation-form";
import { can, useRead } from "../../queries";
import { go } from "../../route";
import { Action } from "../../ui/action";
import { Code } from "../../ui/code";
import { Loaded } from "../../ui/loaded";
import { Card, Page } from "../../ui/page";
import { toast } from "../../ui/toast";
import { SkillHistory } from "./skill-history";
import { trialResult } from "./trial";

export function Skill({ agent, name }: { agent: string; name: string }): ReactNode {
  const query = useRead("skills.get", { agent, name });
  const remove = (
    <Action
      operation="skills.delete"
      input={{ agent, name, etag: query.data?.etag }}
      kind="danger"
      confirm={`Delete "${name}"? Its history can bring it back.`}
      onDone={() => go("skills", agent)}
    >
      Delete
    </Action>
  );
  return (
    <Page
      title={name}
      about={
        query.data?.scope === "global"
          ? `A global skill. Saving gives ${agent} a copy of its own.`
          : `A skill of ${agent}.`
      }
      actions={
        <>
          <FormButton operation="skills.try" fixed={{ agent, name }} fields={{ message: {} }} result={trialResult}>
            Try
          </FormButton>
          {query.data?.scope === "agent" && remove}
        </>
      }
    >
      <Loaded query={query}>
        {(skill) => (
          <Card>
            {can("skills.update") ? (
              <OperationForm
                operation="skills.update"
                fixed={{ agent, name, etag: skill.etag }}
                current={skill}
                fields={{ description: {}, body: {} }}
                onDone={({ revision_id, revisions }) => {
                  toast(`Saved as revision ${revision_id}.`, "good");
                  go("skills", agent, revisions[0]?.skill ?? name);
                }}
              />
            ) : (
              <Code>{skill.body}</Code>
            )}
          </Card>
        )}
      </Loaded>
      <SkillHistory agent={agent} skill={name} />
    </Page>
  );
}
