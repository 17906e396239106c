import { type ReactNode, useState } from "react";
import { ApiError, type OutputOf } from "../../../api";
import { Dependents } from "../../../forms/dependents";
import { can, refreshed, useRead } from "../../../queries";
import { useWrite } from "../../../ui/action";
import { Button } from "../../../ui/button";
import { Diff } from "../../../ui/code";
import { Dialog } from "../../../ui/dialog";
import { Loaded } from "../../../ui/loaded";
import { Notice } from "../../../ui/notice";
import { toast } from "../../../ui/toast";

export type Revision = OutputOf<"skills.history">["revisions"][number];

interface RevertProps {
  agent: string;
  revision: Revision;
  /** Gets the revision that records the revert. */
  onDone?: ((made: Revision) => void) | undefined;
}

/** Why a revert was refused, if force would overcome that. The dialog has its own words for force. */
function conflictIn(error: unknown): string | undefined {
  const issue = error instanceof ApiError ? error.data.issues?.find(({ path }) => path[0] === "force") : undefined;
  return issue?.message.replace(/ With force [^.]*\.$/, "");
}

function LaterChanges({ agent, revision: { revision_id: from, skill } }: RevertProps): ReactNode {
  const last = useRead("skills.history", { agent, skill, limit: 1 }).data?.revisions[0]?.revision_id ?? from;
  const query = useRead("skills.diff", { agent, revision_id: last, from }, { enabled: last > from });
  return (
    <Loaded query={query}>
      {({ diff }) => (
        <>
          <h3>Changes since revision {from}</h3>
          <Diff text={diff} />
        </>
      )}
    </Loaded>
  );
}

/** Undoes a revision. It asks first if that deletes the skill, and again before it overwrites later changes. */
export function Revert({ agent, revision, onDone }: RevertProps): ReactNode {
  const { revision_id, op, skill } = revision;
  const [asking, ask] = useState<{ conflict?: string }>();
  const { mutateAsync } = useWrite("skills.revert", ({ revisions }) => {
    toast(`Revision ${revision_id} was undone.`, "good");
    onDone?.(revisions.at(-1) as Revision);
  });
  const close = (): void => ask(undefined);
  const deletes = op === "create";
  const conflict = asking?.conflict;
  async function revert(): Promise<void> {
    try {
      await mutateAsync({ agent, revision_id, force: conflict !== undefined });
      close();
      await refreshed();
    } catch (error) {
      const found = conflictIn(error);
      ask(found ? { conflict: found } : undefined);
      if (!found) throw error;
    }
  }
  if (!can("skills.revert")) return null;
  return (
    <>
      <Button subject={`revert ${revision_id}`} onClick={() => (deletes ? ask({}) : revert())}>
        Revert
      </Button>
      {asking && (
        <Dialog
          title={conflict ? `"${skill}" has changed since revision ${revision_id}` : `Delete "${skill}"?`}
          shape={conflict ? undefined : "narrow"}
          onClose={close}
        >
          {conflict && (
            <>
              <Notice tone="warn">{conflict}</Notice>
              <LaterChanges agent={agent} revision={revision} />
            </>
          )}
          <p>
            {deletes
              ? `Revision ${revision_id} made this skill, so reverting it deletes the skill. Its history can bring it back.`
              : `Forcing it restores the skill as it was before revision ${revision_id}. The history keeps what that overwrites.`}
          </p>
          {deletes && <Dependents kind="skill" name={skill} agent={agent} />}
          <div className="buttons">
            <Button onClick={close}>Cancel</Button>
            <Button kind="danger" subject={conflict ?? "delete"} onClick={revert}>
              {conflict ? "Force the revert" : "Delete"}
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
