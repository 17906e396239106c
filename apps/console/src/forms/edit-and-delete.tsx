import type { ReactNode } from "react";
import type { InputOf } from "../api";
import { Action } from "../ui/action";
import { Dependents } from "./dependents";
import type { FieldSpecs } from "./field-specs";
import type { Texts } from "./field-values";
import { FormButton } from "./form-button";
import type { OperationFormProps } from "./operation-form";

/** By an operation's noun: its kind for `dependents`, and the field by which other things name it, if that can change. */
const NOUNS = {
  credentials: ["credential"],
  schedules: [],
  toolkits: ["toolkit", "slug"],
  tools: ["tool", "name"],
  "virtual-servers": ["virtual-server"],
} as const;

type Noun = keyof typeof NOUNS;

interface EditAndDeleteProps<Of extends Noun> extends Pick<OperationFormProps<`${Of}.update`>, "extra" | "adapt"> {
  of: Of;
  /** The input that identifies the record. Its `force` field is sent only with the deletion. */
  which: InputOf<`${Of}.delete`>;
  /** A record that postern.toml declares gets a note in place of the buttons. */
  current: { name: string; source: "config" | "api" };
  fields?: FieldSpecs<keyof InputOf<`${Of}.update`> & string>;
  /** The line under the form's title, and what is shown under its fields. */
  about?: ReactNode;
  preview?(texts: Texts): ReactNode;
  /** Shown when asking whether to delete it, above what depends on it. */
  consequences?: ReactNode;
  confirm?: string;
  onDeleted?(): void;
}

/** Both say what depends on the record: Delete always, and Edit once its name is changed. */
export function EditAndDelete<Of extends Noun>({
  of,
  which,
  current,
  consequences,
  preview,
  confirm = `Delete "${current.name}"?`,
  onDeleted,
  ...form
}: EditAndDeleteProps<Of>): ReactNode {
  if (current.source === "config") return <small>in postern.toml</small>;
  const { force: _, ...fixed } = Object(which);
  const [kind, nameField] = NOUNS[of as Noun];
  const thing = kind && { kind, name: String(fixed.id ?? fixed.name) };
  const underFields = (texts: Texts): ReactNode => (
    <>
      {preview?.(texts)}
      {thing && nameField && nameField in texts && texts[nameField] !== Object(current)[nameField] && (
        <Dependents {...thing} renaming />
      )}
    </>
  );
  return (
    <>
      <FormButton operation={`${of}.update` as const} fixed={fixed} current={current} preview={underFields} {...form}>
        Edit
      </FormButton>
      <Action
        operation={`${of}.delete` as const}
        input={which}
        kind="danger"
        confirm={confirm}
        consequences={
          <>
            {consequences}
            {thing && <Dependents {...thing} />}
          </>
        }
        onDone={() => onDeleted?.()}
      >
        Delete
      </Action>
    </>
  );
}
