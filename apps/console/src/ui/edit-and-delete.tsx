import type { ReactNode } from "react";
import type { InputOf } from "../api";
import { Action } from "./action";
import { FormButton } from "./operation-form";

type Noun = "credentials" | "schedules" | "toolkits" | "tools" | "virtual-servers";

interface EditAndDeleteProps<Of extends Noun> {
  of: Of;
  /** The input that identifies the record. Its `force` field is sent only with the deletion. */
  which: InputOf<`${Of}.delete`>;
  /** A record that postern.toml declares gets a note in place of the buttons. */
  current: { name: string; source: "config" | "api" };
  first?: readonly (keyof InputOf<`${Of}.update`> & string)[];
  confirm?: string;
  onDeleted?(): void;
}

export function EditAndDelete<Of extends Noun>({
  of,
  which,
  current,
  first,
  confirm = `Delete "${current.name}"?`,
  onDeleted,
}: EditAndDeleteProps<Of>): ReactNode {
  if (current.source === "config") return <small>in postern.toml</small>;
  const { force: _, ...fixed } = Object(which);
  return (
    <>
      <FormButton operation={`${of}.update` as const} fixed={fixed} current={current} {...(first && { first })}>
        Edit
      </FormButton>
      <Action
        operation={`${of}.delete` as const}
        input={which}
        kind="danger"
        confirm={confirm}
        onDone={() => onDeleted?.()}
      >
        Delete
      </Action>
    </>
  );
}
