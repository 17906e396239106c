import type { ReactNode } from "react";
import { type OutputOf, session } from "../../api";
import { useClock } from "../../clock";
import { ExpiryInput } from "../../forms/expiry";
import type { FieldSpecs } from "../../forms/field-specs";
import { FormButton } from "../../forms/form-button";
import { PersonPicker } from "../../forms/pickers";
import { caller } from "../../queries";
import { Action } from "../../ui/action";
import { CopyBlock } from "../../ui/code";
import { Notice, Warnings } from "../../ui/notice";
import { ACCESS_FIELDS } from "./access-form";
import { ClientSnippet } from "./client-snippet";

export type Key = OutputOf<"keys.list">[number];

const EXPIRES = { widget: ExpiryInput, help: "" };

const { scopes, tools, ...limits } = ACCESS_FIELDS;
const FIELDS = {
  scopes,
  groups: { help: "It also gets all that its groups give.", placeholder: "None" },
  tools,
  user: {
    label: "Person",
    widget: PersonPicker,
    placeholder: "Nobody: it is for a service",
    help: "Whom it stands for, in the audit log and for their own accounts.",
  },
  expires: EXPIRES,
  ...limits,
} satisfies FieldSpecs;

/** A key's status at this moment, which the clock may have changed since the list was read. */
export const statusOf = ({ status, expires_at }: Key): Key["status"] =>
  status !== "revoked" && expires_at && Date.parse(expires_at) <= Date.now() ? "expired" : status;

export const useStatus = (key: Key): Key["status"] => useClock(() => statusOf(key));

const issued = ({ key, warnings }: OutputOf<"keys.create">): ReactNode => (
  <>
    <CopyBlock title="This is the only time that the key is shown." text={key} copy="Copy key" />
    <Warnings of={warnings} />
    <ClientSnippet secret={key} />
  </>
);

/** Rotating one's own key ends the console session, which would hide the new secret before it could be copied. */
async function staySignedIn({ name, key }: OutputOf<"keys.rotate">): Promise<void> {
  if (name === caller()?.name) await session("POST", { key });
}

export function NewKey(): ReactNode {
  return (
    <FormButton
      operation="keys.create"
      kind="primary"
      about="Its secret is shown once. You can change what it may do at any time."
      fields={{ name: { placeholder: "build-bot", help: "" }, ...FIELDS }}
      preset={{ scopes: "tools:call\n" }}
      submit="Make key"
      secret={issued}
    >
      New key
    </FormButton>
  );
}

/** Of a key that postern.toml declares, only the expiry can be changed. */
export function EditKey({ of: key }: { of: Key }): ReactNode {
  const { name, source, status, expires_at } = key;
  const form = { operation: "keys.update", fixed: { name }, current: { ...key, expires: expires_at } } as const;
  if (status === "revoked" || status === "unissued") return null;
  return source === "config" ? (
    <FormButton
      {...form}
      title={`Change when ${name} expires`}
      about="Its secret stays the same."
      fields={{ expires: EXPIRES }}
      only
    >
      Change expiry
    </FormButton>
  ) : (
    <FormButton {...form} about="Changes hold at once. Its secret stays the same." fields={FIELDS}>
      Edit
    </FormButton>
  );
}

/** Makes, replaces or revokes a key's secret. */
export function SecretActions({ of: key }: { of: Key }): ReactNode {
  const [{ name }, status] = [key, useStatus(key)];
  if (status === "revoked") return null;
  if (key.status === "unissued")
    return (
      <FormButton
        operation="keys.create"
        fixed={{ name }}
        title={`Make a secret for ${name}`}
        about="What it may do is set in postern.toml. Its secret is shown once."
        fields={{ expires: EXPIRES }}
        only
        submit="Make secret"
        secret={issued}
      >
        Make secret
      </FormButton>
    );
  return (
    <>
      <FormButton
        operation="keys.rotate"
        fixed={{ name }}
        about="It gets a new secret, and keeps its access and its history."
        fields={{
          _overlap: {
            label: "The old secret",
            required: true,
            options: { ends: "Stops working at once", overlaps: "Goes on working for a while" },
          },
          overlap: {
            label: "For how long",
            help: "Such as 30m, 24h or 7d.",
            required: true,
            when: ({ _overlap }) => _overlap === "overlaps",
          },
          expires: { ...EXPIRES, placeholder: key.expires_at ? "As before" : "Never", required: status === "expired" },
        }}
        preset={{ _overlap: "ends", overlap: "24h" }}
        submit="Rotate"
        secret={issued}
        onDone={staySignedIn}
      >
        Rotate
      </FormButton>
      <Action
        operation="keys.revoke"
        input={{ name }}
        kind="danger"
        confirm={`Revoke "${name}"?`}
        consequences={
          <>
            <p>Its clients stop working at once, and the stored rules that name it end. This can't be undone.</p>
            {name === caller()?.name && (
              <Notice tone="warn">You are signed in with this key, and will be signed out.</Notice>
            )}
          </>
        }
      >
        Revoke
      </Action>
    </>
  );
}
