import type { ReactNode } from "react";
import type { InputOf } from "../api";
import { Action } from "../ui/action";
import type { FieldSpecs } from "./field-specs";
import { FormButton } from "./form-button";

type Noun = "credentials" | "schedules" | "toolkits" | "tools" | "virtual-servers";

interface EditAndDeleteProps<Of extends Noun> {
  of: Of;
  /** The input that identifies the record. Its `force` field is sent only with the deletion. */
  which: InputOf<`${Of}.delete`>;
  /** A record that postern.toml declares gets a note in place of the buttons. */
  current: { name: string; source: "config" | "api" };
  fields?: FieldSpecs<keyof InputOf<`${Of}.update`> & string>;
  /** Shown when asking whether to delete it. */
  consequences?: ReactNode;
  confirm?: string;
  onDeleted?(): void;
}

export function EditAndDelete<Of extends Noun>({
  of,
  which,
  current,
  fields,
  consequences,
  confirm = `Delete "${current.name}"?`,
  onDeleted,
}: EditAndDeleteProps<Of>): ReactNode {
  if (current.source === "config") return <small>in postern.toml</small>;
  const { force: _, ...fixed } = Object(which);
  return (
    <>
      <FormButton operation={`${of}.update` as const} fixed={fixed} current={current} {...(fields && { fields })}>
        Edit
      </FormButton>
      <Action
        operation={`${of}.delete` as const}
        input={which}
        kind="danger"
        confirm={confirm}
        consequences={consequences}
        onDone={() => onDeleted?.()}
      >
        Delete
      </Action>
    </>
  );
}
