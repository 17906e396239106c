import type { ComponentType, ReactNode } from "react";
import { words } from "../format";
import { Combobox } from "./combobox";
import { EntryEditor } from "./entry-editor";
import type { Field, Texts } from "./field-values";
import {
  Checkboxes,
  CodeInput,
  Dropdown,
  FileInput,
  LinesInput,
  ParagraphInput,
  SecretInput,
  TextInput,
} from "./inputs";
import {
  AgentPicker,
  CredentialPicker,
  GroupPicker,
  ServerPicker,
  SkillPicker,
  TimeZonePicker,
  ToolkitPicker,
  ToolPatternPicker,
  ToolPicker,
} from "./pickers";
import { ScopeChoices } from "./scopes";
import type { WidgetProps } from "./widget";

/** How a page presents a field. Whatever it leaves out comes from the field's name and schema. */
interface FieldSpec {
  label?: string;
  help?: string;
  placeholder?: string;
  widget?: ComponentType<WidgetProps>;
  /** Labels for a choice's values. */
  options?: Record<string, string>;
  required?: boolean;
  /** Puts it under "More settings", unless it is required. */
  more?: boolean;
  /** It may hold a secret, so its draft is kept only in memory. */
  sensitive?: boolean;
  /** The page refuses a save over someone else's change itself, so the form does not offer one. */
  checksConflicts?: boolean;
  /** While this is false, the field is neither shown nor sent. */
  when?(texts: Texts): boolean;
  /** Shown under the field. */
  after?(texts: Texts): ReactNode;
  /** Whatever of the above depends on the other fields. */
  vary?(texts: Texts): Pick<FieldSpec, "label" | "help" | "placeholder" | "required">;
}

/**
 * Fields in the order that they are shown. `false` leaves one out, and those not named go under "More settings". A name
 * that begins with "_" is a choice among `options` that only steers the form, and is not sent.
 */
export type FieldSpecs<Name extends string = string> = { [Each in Name | `_${string}`]?: FieldSpec | false };

export type PresentedField = Field & FieldSpec & Required<Pick<FieldSpec, "label" | "help" | "widget">>;

const SECRET: FieldSpec = { widget: SecretInput, sensitive: true };
const LINES: FieldSpec = { widget: LinesInput };

/** What a name means in every operation of the gateway's. */
const BY_NAME: Record<string, FieldSpec> = {
  agent: { widget: AgentPicker },
  agents: { widget: AgentPicker },
  args: { ...LINES, label: "Arguments", sensitive: true },
  body: { widget: CodeInput },
  command: { sensitive: true },
  credential_provider_name: {
    label: "Credential",
    help: "Added to each request on its way out.",
    widget: CredentialPicker,
  },
  cwd: { label: "Working folder" },
  env: { label: "Environment variables" },
  file: { widget: FileInput, sensitive: true },
  groups: { widget: GroupPicker },
  message: { widget: ParagraphInput },
  oauth_client_secret: SECRET,
  read: LINES,
  redirect_uris: LINES,
  roots: LINES,
  secret_values: { ...LINES, sensitive: true },
  servers: { widget: ServerPicker },
  session_token: SECRET,
  skill: { widget: SkillPicker },
  timezone: { label: "Time zone", widget: TimeZonePicker },
  token: SECRET,
  tool: { widget: ToolPicker },
  toolkits: { widget: ToolkitPicker },
  tools: { widget: ToolPatternPicker },
  url: { sensitive: true },
  value: { ...SECRET, label: "Secret" },
  write: LINES,
};

const BY_KIND: Record<Field["kind"], ComponentType<WidgetProps>> = {
  text: TextInput,
  number: TextInput,
  choice: Dropdown,
  choices: Checkboxes,
  list: Combobox,
  map: EntryEditor,
  json: ParagraphInput,
};

const SPELLINGS = /\b(?:url|uri|id|http|aws|oauth)(?=s?\b)/gi;

const titleOf = (name: string): string =>
  words(name)
    .replace(/^./, (letter) => letter.toUpperCase())
    .replace(SPELLINGS, (short) => short.toUpperCase().replace("OAUTH", "OAuth"));

/** The defaults for a field of one of the gateway's operations. */
function ownSpec({ name, kind, description }: Field): FieldSpec {
  const help = description.replace(/\.? On a command line.*/, "").replace(/; "" for [^.;]*/, "");
  const scopes = name === "scopes" && kind === "choices" && { widget: ScopeChoices };
  return { label: titleOf(name), help, sensitive: kind === "map", ...BY_NAME[name], ...scopes };
}

/** A tool's arguments keep their names, and may hold anything: line breaks, commas or secrets. */
const toolSpec = ({ kind }: Field): FieldSpec => ({
  sensitive: true,
  ...(kind === "text" && { widget: ParagraphInput }),
  ...(kind === "list" && LINES),
});

/** Puts a page's wishes over the defaults, in the page's order. */
export function present(fields: Field[], specs: FieldSpecs | undefined, own: boolean): PresentedField[] {
  const order = Object.keys(specs ?? {});
  const rank = ({ name }: Field): number => (order.includes(name) ? order.indexOf(name) : order.length);
  return fields
    .filter(({ name }) => specs?.[name] !== false)
    .toSorted((a, b) => rank(a) - rank(b))
    .map((field) => ({
      ...field,
      label: field.name,
      help: field.description,
      widget: BY_KIND[field.kind],
      more: specs !== undefined && !order.includes(field.name),
      ...(own ? ownSpec(field) : toolSpec(field)),
      ...specs?.[field.name],
    }));
}
