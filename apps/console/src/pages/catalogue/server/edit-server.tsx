import type { ReactNode } from "react";
import { call, type OutputOf } from "../../../api";
import { Dependents } from "../../../forms/dependents";
import type { FieldSpecs } from "../../../forms/field-specs";
import { FormButton } from "../../../forms/form-button";
import { useRead } from "../../../queries";
import { Notice } from "../../../ui/notice";
import { Facts } from "../../../ui/page";
import { ArgumentEditor, argumentEdits, type EditedArguments, editable } from "./argument-editor";
import { useDeclaredVariables } from "./declared-variables";
import { isConfined, STRICT_ONLY, sandboxFields, sandboxMenu, settingFields } from "./settings-fields";
import type { ServerView } from "./status";

const STORED = "Stored. Type to replace it";

const leftOut = (names: string[]): FieldSpecs => Object.fromEntries(names.map((name) => [name, false]));

export function EditServer({ server: { id, command } }: { server: ServerView }): ReactNode {
  const settings = useRead("servers.settings", { id }).data;
  if (!settings) return null;
  const isLocal = command !== null;
  const shared = settingFields(
    () => isLocal,
    () => !isLocal,
  );
  const target = (value: string | null | undefined, help = ""): FieldSpecs[string] =>
    value !== undefined &&
    (value === null ? { placeholder: STORED, help: "It holds a secret." } : { required: true, help });
  const fields: FieldSpecs = {
    name: { help: "Its id and its tools' names stay as they are.", required: true },
    url: target(settings.url),
    command: target(settings.command, "The program alone. Its arguments go below."),
    ...shared,
    args: isLocal && { widget: ArgumentEditor, checksConflicts: true, help: "In order, and without quotes." },
    oauth_client_secret: {
      ...shared.oauth_client_secret,
      placeholder: settings.oauth_client_secret === null ? STORED : undefined,
    },
    // The stored ones are not shown, and sending the list would replace them.
    secret_values: false,
    ...leftOut(Object.keys(sandboxFields(() => false, true))),
  };
  return (
    <FormButton
      operation="servers.update"
      fixed={{ id }}
      about="Only what you change is saved. A change to how it starts or connects restarts it."
      current={{ ...settings, args: editable(settings.args) }}
      extra={{ args: { type: "object" } }}
      fields={fields}
      adapt={async ({ args, ...input }, send) => {
        if (!args) return send(input);
        const now = await call("servers.settings", { id });
        return send({ ...input, ...argumentEdits(args as EditedArguments, now.args) });
      }}
      preview={({ prefix }) => prefix !== (settings.prefix ?? "") && <Dependents kind="server" name={id} renaming />}
    >
      Edit
    </FormButton>
  );
}

export function EditSandbox({ id }: { id: string }): ReactNode {
  const settings = useRead("servers.settings", { id }).data;
  if (!settings) return null;
  const strictOnly = STRICT_ONLY.filter((name) => Object.keys(settings[name] ?? {}).length > 0);
  return (
    <FormButton
      operation="servers.update"
      fixed={{ id }}
      draft={`sandbox ${id}`}
      title={`Sandbox of ${settings.name}`}
      about="Saving restarts the server."
      current={{ ...settings, sandbox: settings.sandbox === "standard" ? undefined : settings.sandbox }}
      extra={sandboxMenu(settings.sandbox)}
      fields={sandboxFields(() => true, false)}
      only
      adapt={(input, send, texts) => {
        const cleared = [
          ...(isConfined(texts) ? [] : strictOnly),
          ...(texts.sandbox === "off" ? ["max_memory", "max_processes"] : []),
        ];
        return send({ ...input, unset: [...((input.unset as string[] | undefined) ?? []), ...cleared] });
      }}
      preview={(texts) =>
        !isConfined(texts) &&
        strictOnly.length > 0 && (
          <Notice tone="warn">It will reach any host and your files, and its lists of those are cleared.</Notice>
        )
      }
    >
      Change
    </FormButton>
  );
}

const upgraded = ({ from, to, changes, removed }: OutputOf<"servers.upgrade">): ReactNode => (
  <Facts
    of={{
      From: from,
      To: to,
      "To review, under Changes": changes.map(({ tool }) => tool).join(", ") || "Nothing",
      "Tools that are gone": removed.join(", "),
    }}
  />
);

export function UpgradeServer({ server }: { server: ServerView }): ReactNode {
  const variables = useDeclaredVariables(({ version }) => version);
  return (
    <FormButton
      operation="servers.upgrade"
      fixed={{ id: server.id }}
      title={`Upgrade ${server.name}`}
      about={`It is at ${server.package}, and stays there if the new version does not start.`}
      extra={variables.extra}
      fields={{ version: {}, ...variables.fields, command: { label: "Program", more: true }, variables: false }}
      adapt={variables.adapt}
      progress
      submit="Upgrade"
      result={upgraded}
    >
      Upgrade
    </FormButton>
  );
}
