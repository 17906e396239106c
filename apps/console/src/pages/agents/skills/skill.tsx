import type { ReactNode } from "react";
import { Dependents } from "../../../forms/dependents";
import { FormButton } from "../../../forms/form-button";
import { OperationForm } from "../../../forms/operation-form";
import { can, useRead } from "../../../queries";
import { go, href } from "../../../route";
import { Action } from "../../../ui/action";
import { Loaded } from "../../../ui/loaded";
import { Markdown } from "../../../ui/markdown";
import { Card, Page } from "../../../ui/page";
import { toast } from "../../../ui/toast";
import { trialResult } from "../trial";
import { previewOf, SKILL_FIELDS } from "./skill-fields";
import { SkillHistory } from "./skill-history";

export function Skill({ agent, name }: { agent: string; name: string }): ReactNode {
  const query = useRead("skills.get", { agent, name });
  const remove = (
    <Action
      operation="skills.delete"
      input={{ agent, name, etag: query.data?.etag }}
      kind="danger"
      confirm={`Delete "${name}"? Its history can bring it back.`}
      consequences={<Dependents kind="skill" name={name} agent={agent} />}
      onDone={() => go("skills", agent)}
    >
      Delete
    </Action>
  );
  return (
    <Page
      title={name}
      crumbs={{ [agent]: href("skills", agent) }}
      about={
        query.data?.scope === "global"
          ? `A global skill. Saving gives ${agent} a copy of its own.`
          : `A skill of the agent “${agent}”.`
      }
      actions={
        <>
          <FormButton
            operation="skills.try"
            fixed={{ agent, name }}
            about="Runs it once with a real model, but runs no tool that writes."
            fields={{ message: {} }}
            submit="Try it"
            result={trialResult}
          >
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
                fields={{ ...SKILL_FIELDS, new_name: { label: "Rename to", help: "", more: true } }}
                preview={(texts) => (
                  <>
                    {previewOf(texts)}
                    {texts.new_name && <Dependents kind="skill" name={name} agent={agent} renaming />}
                  </>
                )}
                onDone={({ revision_id, revisions }) => {
                  toast(`Saved as revision ${revision_id}.`, "good");
                  go("skills", agent, revisions[0]?.skill ?? name);
                }}
              />
            ) : (
              <>
                <p className="muted">{skill.description}</p>
                <Markdown>{skill.body}</Markdown>
              </>
            )}
          </Card>
        )}
      </Loaded>
      <SkillHistory
        agent={agent}
        skill={name}
        onReverted={({ op, skill }) => (op === "delete" ? go("skills", agent) : go("skills", agent, skill))}
      />
    </Page>
  );
}
