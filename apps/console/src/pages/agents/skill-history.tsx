import { type ReactNode, useState } from "react";
import { useRead } from "../../queries";
import { Action } from "../../ui/action";
import { Loaded } from "../../ui/loaded";
import { Badge, Card, Dialog, Diff, Time } from "../../ui/parts";
import { Table } from "../../ui/table";
import { toast } from "../../ui/toasts";

function Changes({ agent, revision_id, onClose }: { agent: string; revision_id: number; onClose(): void }): ReactNode {
  return (
    <Dialog title={`Revision ${revision_id}`} onClose={onClose}>
      <Loaded query={useRead("skills.diff", { agent, revision_id })}>{({ diff }) => <Diff text={diff} />}</Loaded>
      <p>
        <button type="button" onClick={onClose}>
          Close
        </button>
      </p>
    </Dialog>
  );
}

export function SkillHistory({ agent, skill }: { agent: string; skill?: string }): ReactNode {
  const [opened, open] = useState<number>();
  return (
    <Card title="History">
      <Loaded query={useRead("skills.history", { agent, skill })}>
        {({ revisions }) => (
          <Table
            rows={revisions}
            keyOf={({ revision_id }) => revision_id}
            fill="Skill"
            empty="No changes have been made through Postern."
            columns={{
              Revision: ({ revision_id }) => revision_id,
              Change: ({ op, reverts }) => <Badge>{reverts ? `undoes ${reverts}` : op}</Badge>,
              Skill: (revision) =>
                revision.previous_name ? `${revision.previous_name} → ${revision.skill}` : revision.skill,
              By: ({ actor }) => actor,
              When: ({ at }) => <Time of={at} />,
            }}
            actions={({ revision_id, reverted_by }) => (
              <>
                {reverted_by ? (
                  <small>undone by {reverted_by}</small>
                ) : (
                  <Action
                    operation="skills.revert"
                    input={{ agent, revision_id }}
                    onDone={() => toast(`Revision ${revision_id} was undone.`, "good")}
                  >
                    Revert
                  </Action>
                )}
                <button type="button" onClick={() => open(revision_id)}>
                  Diff
                </button>
              </>
            )}
          />
        )}
      </Loaded>
      {opened && <Changes agent={agent} revision_id={opened} onClose={() => open(undefined)} />}
    </Card>
  );
}
