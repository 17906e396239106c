import { type ReactNode, useState } from "react";
import { useRead } from "../../queries";
import { Action } from "../../ui/action";
import { Badge } from "../../ui/badge";
import { Diff } from "../../ui/code";
import { Dialog } from "../../ui/dialog";
import { Loaded } from "../../ui/loaded";
import { Card } from "../../ui/page";
import { Table } from "../../ui/table";
import { Time } from "../../ui/time";
import { toast } from "../../ui/toast";

interface ChangesProps {
  agent: string;
  revision_id: number;
  /** The revisions that it can be compared with. */
  others: { revision_id: number; skill: string }[];
  onClose(): void;
}

function Changes({ agent, revision_id, others, onClose }: ChangesProps): ReactNode {
  const [from, setFrom] = useState<number>();
  return (
    <Dialog title={`Revision ${revision_id}`} onClose={onClose}>
      <p>
        <select
          aria-label="Compare with"
          value={from ?? ""}
          onChange={({ target }) => setFrom(Number(target.value) || undefined)}
        >
          <option value="">Compared with what it replaced</option>
          {others.map((other) => (
            <option key={other.revision_id} value={other.revision_id}>
              Compared with {other.skill} at {other.revision_id}
            </option>
          ))}
        </select>
      </p>
      <Loaded query={useRead("skills.diff", { agent, revision_id, from })}>{({ diff }) => <Diff text={diff} />}</Loaded>
    </Dialog>
  );
}

export function SkillHistory({ agent, skill }: { agent: string; skill?: string }): ReactNode {
  const [opened, open] = useState<number>();
  const history = useRead("skills.history", { agent, skill });
  const others = history.data?.revisions.filter(({ revision_id }) => revision_id !== opened) ?? [];
  return (
    <Card title="History">
      <Loaded query={history}>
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
            actions={({ revision_id, reverted_by, op, skill: name }) => (
              <>
                {reverted_by ? (
                  <small>undone by {reverted_by}</small>
                ) : (
                  <Action
                    operation="skills.revert"
                    input={{ agent, revision_id }}
                    confirm={op === "create" ? `Undo the making of "${name}"? That deletes it.` : undefined}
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
      {opened && <Changes agent={agent} revision_id={opened} others={others} onClose={() => open(undefined)} />}
    </Card>
  );
}
