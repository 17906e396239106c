import type { FieldSpecs } from "../../../forms/field-specs";
import type { Schema, Texts } from "../../../forms/field-values";
import { ACCOUNT_FIELDS } from "../account-fields";

export const STRICT_ONLY = ["hosts", "read", "write", "secrets"] as const;

/** The level as a menu. Its default is "standard", and a launcher of the host's own is offered if it is in use. */
export const sandboxMenu = (current = "standard"): Record<string, Schema> => ({
  sandbox: {
    enum: [...new Set(["strict", "off", current])].filter((level) => level !== "standard"),
    default: "standard",
  },
});

export const isConfined = ({ sandbox = "" }: Texts): boolean => !["", "standard", "off"].includes(sandbox);

type Shown = (texts: Texts) => boolean;

export function sandboxFields(isLocal: Shown, more: boolean): FieldSpecs {
  const strict = { when: (texts: Texts) => isLocal(texts) && isConfined(texts), more };
  const cap = { when: (texts: Texts) => isLocal(texts) && texts.sandbox !== "off", more: true };
  return {
    sandbox: {
      label: "Sandbox",
      help: "Standard keeps it from Postern's secrets. Strict also keeps it from every file and host that is not listed.",
      options: { standard: "Standard", strict: "Strict", off: "Off" },
      when: isLocal,
      more,
    },
    hosts: {
      ...strict,
      label: "May connect to",
      help: "Names or addresses, each with a port if you wish. *.example.com covers the names under it.",
      placeholder: "api.example.com:443",
    },
    read: { ...strict, label: "May read", help: "Files and folders, beside the system's and its own program." },
    write: { ...strict, label: "May change", help: "Files and folders, beside its private folder." },
    secrets: {
      ...strict,
      label: "Credentials that it can use but not read",
      help: "A variable's name, and a credential's name. The process gets only a placeholder.",
      more: true,
    },
    max_memory: { ...cap, label: "Memory limit", help: "For each of its processes.", placeholder: "512MiB" },
    max_processes: { ...cap, label: "Process limit", help: "Its processes and threads together." },
    allow_home: { ...cap, label: "May see Postern's home", help: "That makes it an administrator." },
  };
}

/** What adding, installing and editing a server have in common. */
export function settingFields(isLocal: Shown, isRemote: Shown): FieldSpecs {
  const [local, remote] = [
    { when: isLocal, more: true },
    { when: isRemote, more: true },
  ];
  const account = { when: (texts: Texts) => isRemote(texts) || isConfined(texts), more: true };
  return {
    args: { help: "In order, and without quotes.", when: isLocal },
    env: { help: "A token or password is stored encrypted, and not shown again.", when: isLocal },
    headers: { help: "Sent with every request. A token is stored encrypted, and not shown again.", when: isRemote },
    credential_provider_name: { when: isRemote },
    dangerous_tools: { help: "A call to one of these waits for a person's approval.", more: true },
    pin: {
      label: "When its tools change",
      help: "A server can change what a tool does, or what it tells the model, at any time.",
      options: { hold: "Hold them for review", off: "Serve them at once" },
      more: true,
    },
    isolation: {
      label: "Connections",
      help: "By default callers share one, unless the server can keep state.",
      options: { shared: "One for all callers", key: "One for each key" },
      more: true,
    },
    idle_timeout: {
      label: "Stop when unused for",
      help: "Such as 10m, or off. It starts again when it is called.",
      more: true,
    },
    prefix: { label: "Prefix of its tools' names", help: "By default mcp__ID__.", more: true },
    validate: { label: "Check arguments", help: "Against each tool's schema, before a call is sent.", more: true },
    cwd: { ...local, help: "" },
    roots: { label: "Roots", more: true },
    transport: {
      ...remote,
      help: "By default Streamable HTTP, and failing that SSE.",
      options: { stdio: "Standard input and output", http: "Streamable HTTP", sse: "SSE" },
    },
    credentials: { ...ACCOUNT_FIELDS.credentials, ...account },
    oauth_issuer: account,
    oauth_client_id: account,
    oauth_client_secret: account,
    oauth_scopes: account,
    client_metadata_url: account,
    secret_values: {
      label: "Other secrets",
      help: "Values above that are secret, though they may not look it.",
      more: true,
    },
    install_scripts: false,
    package: false,
    registry_name: false,
    enabled: false,
    disabled_tools: false,
  };
}
