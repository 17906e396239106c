import { type ReactNode, useState } from "react";
import { useRead } from "../../../queries";
import { Badge } from "../../../ui/badge";
import { Button } from "../../../ui/button";
import { Diff } from "../../../ui/code";
import { Dialog } from "../../../ui/dialog";
import { Select } from "../../../ui/filters";
import { Loaded } from "../../../ui/loaded";
import { Card } from "../../../ui/page";
import { usePagedRead } from "../../../ui/paging";
import { Table } from "../../../ui/table";
import { Time } from "../../../ui/time";
import { Revert, type Revision } from "./revert";

const CHANGES = { create: "created", update: "edited", rename: "renamed", delete: "deleted" };

function Changes({ agent, revision, onClose }: { agent: string; revision: Revision; onClose(): void }): ReactNode {
  const { revision_id, skill } = revision;
  const [from, setFrom] = useState("");
  const others = useRead("skills.history", { agent, skill, limit: 10_000 }, { every: false }).data?.revisions ?? [];
  const options = others
    .filter((other) => other.revision_id !== revision_id)
    .map((other) => [other.revision_id, `Compared with revision ${other.revision_id}, by ${other.actor}`]);
  return (
    <Dialog title={`Revision ${revision_id} of ${skill}`} shape="wide" onClose={onClose}>
      <p>
        <Select
          label="Compare with"
          any="Compared with what it replaced"
          value={from}
          options={Object.fromEntries(options)}
          onChange={setFrom}
        />
      </p>
      <Loaded query={useRead("skills.diff", { agent, revision_id, from: Number(from) || undefined })}>
        {({ diff }) => <Diff text={diff} />}
      </Loaded>
    </Dialog>
  );
}

interface SkillHistoryProps {
  agent: string;
  /** Without it, the changes to all of the agent's skills. */
  skill?: string;
  onReverted?(made: Revision): void;
}

export function SkillHistory({ agent, skill, onReverted }: SkillHistoryProps): ReactNode {
  const [opened, open] = useState<Revision>();
  const [history, paging] = usePagedRead("skills.history", { agent, skill }, { name: "history_page", size: 20 });
  return (
    <Card title={skill && "History"}>
      <Loaded query={history}>
        {({ revisions }) => (
          <Table
            rows={revisions}
            paging={paging}
            keyOf={({ revision_id }) => revision_id}
            fill="Skill"
            empty="No changes have been made through Postern."
            columns={{
              Revision: ({ revision_id, op, reverts }) => (
                <>
                  {revision_id} <Badge>{CHANGES[op]}</Badge> {reverts && <small>undoes {reverts}</small>}
                </>
              ),
              Skill: ({ previous_name, skill: name }) => (previous_name ? `${previous_name} → ${name}` : name),
              By: ({ actor }) => actor,
              When: ({ at }) => <Time of={at} />,
            }}
            actions={(revision) => (
              <>
                {revision.reverted_by ? (
                  <small>undone by {revision.reverted_by}</small>
                ) : (
                  <Revert agent={agent} revision={revision} onDone={onReverted} />
                )}
                <Button onClick={() => open(revision)}>Diff</Button>
              </>
            )}
          />
        )}
      </Loaded>
      {opened && <Changes agent={agent} revision={opened} onClose={() => open(undefined)} />}
    </Card>
  );
}
