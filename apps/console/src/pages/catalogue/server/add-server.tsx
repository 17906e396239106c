import type { ReactNode } from "react";
import { ApiError, type OutputOf } from "../../../api";
import { withoutCommands } from "../../../format";
import type { Texts } from "../../../forms/field-values";
import { FormButton } from "../../../forms/form-button";
import { FileInput } from "../../../forms/inputs";
import { href } from "../../../route";
import { Badge } from "../../../ui/badge";
import { Table } from "../../../ui/table";
import { DryRun } from "../dry-run";
import { commandHelp, splitCommand } from "./command-line";
import { useDeclaredVariables } from "./declared-variables";
import { sandboxFields, sandboxMenu, settingFields } from "./settings-fields";

interface AddProps {
  onAdded?(id: string): void;
}

const hasCommand = ({ command }: Texts): boolean => Boolean(command);
const hasUrl = ({ url }: Texts): boolean => Boolean(url);

export function NewServer({ primary, onAdded }: AddProps & { primary: boolean }): ReactNode {
  return (
    <FormButton
      operation="servers.add"
      kind={primary ? "primary" : undefined}
      about="Give the URL of a server that runs elsewhere, or the command that starts one on the gateway's machine."
      extra={sandboxMenu()}
      fields={{
        name: { placeholder: "github", help: "Its tools' names begin with this." },
        url: { placeholder: "https://example.com/mcp", help: "", when: (texts) => !hasCommand(texts) },
        command: {
          placeholder: "npx -y some-server",
          vary: ({ command }) => ({ help: commandHelp(command) }),
          when: (texts) => !hasUrl(texts),
        },
        ...settingFields(hasCommand, hasUrl),
        ...sandboxFields(hasCommand, true),
      }}
      adapt={async (input, send) => {
        if (input.url) return send(input);
        if (input.command) return send({ ...input, ...splitCommand(String(input.command), input.args as string[]) });
        const message = "Give a URL here, or a command below.";
        throw new ApiError({ code: "invalid_input", message, data: { issues: [{ path: ["url"], message }] } });
      }}
      submit="Add"
      onDone={({ id }) => onAdded?.(id)}
    >
      Add server
    </FormButton>
  );
}

export function InstallServer({ onAdded }: AddProps): ReactNode {
  const variables = useDeclaredVariables(({ source, server_json }) => source || server_json);
  const isRemote = ({ remote }: Texts): boolean => remote === "true";
  const isLocal = (texts: Texts): boolean => !isRemote(texts);
  const settings = settingFields(isLocal, isRemote);
  return (
    <FormButton
      operation="servers.install"
      title="Install a server"
      about="It is downloaded once, pinned at its version, and run in a sandbox only while it is used."
      extra={{ ...sandboxMenu(), ...variables.extra }}
      fields={{
        source: {
          label: "Package",
          placeholder: "@modelcontextprotocol/server-memory",
          help: "An npm package, pypi:NAME, or a name in the MCP Registry. Add @VERSION for another than the latest.",
          required: true,
          when: ({ server_json }) => !server_json,
        },
        ...variables.fields,
        name: { help: "By default, made from the package's." },
        ...settings,
        ...sandboxFields(isLocal, true),
        command: { label: "Program", more: true, when: isLocal },
        install_scripts: { label: "Run its install scripts", help: "A native addon may need them.", more: true },
        remote: { label: "Use its remote address", help: "For a Registry entry that has a package too.", more: true },
        server_json: {
          label: "server.json",
          help: "In place of a package.",
          widget: FileInput,
          sensitive: true,
          more: true,
        },
        variables: false,
        defaults: false,
      }}
      adapt={variables.adapt}
      progress
      submit="Install"
      onDone={({ id }) => onAdded?.(id)}
    >
      Install
    </FormButton>
  );
}

function imported(servers: OutputOf<"servers.import">): ReactNode {
  return (
    <Table
      rows={servers}
      paging={false}
      keyOf={({ name }) => name}
      fill="Server"
      empty="The file lists no servers."
      columns={{
        Server: ({ id, name, result, target, notes }) => (
          <>
            {id && result === "added" ? <a href={href("servers", id)}>{name}</a> : name} <small>{target}</small>
            <div className="muted prose">{notes.map(withoutCommands).join("\n")}</div>
          </>
        ),
        Result: ({ result }) => <Badge tone={result === "skipped" ? "warn" : "good"}>{result}</Badge>,
      }}
    />
  );
}

export function ImportServers(): ReactNode {
  return (
    <FormButton
      operation="servers.import"
      title="Import a client's servers"
      fields={{
        file: { help: "Paste it or choose it: claude_desktop_config.json, mcp.json, config.toml or settings.json." },
        variables: { label: "Placeholders", help: "Values for those that the file leaves to its environment." },
        dry_run: false,
      }}
      preview={(texts) => (
        <DryRun operation="servers.import" texts={texts}>
          {imported}
        </DryRun>
      )}
      submit="Import"
      result={imported}
    >
      Import a file
    </FormButton>
  );
}
