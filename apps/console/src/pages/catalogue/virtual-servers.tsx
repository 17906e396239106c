import { Layers } from "lucide-react";
import type { ReactNode } from "react";
import type { OutputOf } from "../../api";
import { EditAndDelete } from "../../forms/edit-and-delete";
import { FormButton } from "../../forms/form-button";
import { useRead } from "../../queries";
import { href } from "../../route";
import { CopyBlock } from "../../ui/code";
import { Loaded } from "../../ui/loaded";
import { Card, Empty, Facts, keyed, Page } from "../../ui/page";
import { Pager, usePaging } from "../../ui/paging";

type VirtualServer = OutputOf<"virtual-servers.list">[number];

const DISCOVERY = {
  list: "From a list of them all",
  search: "By searching",
  code: "By searching, then calling them from scripts",
};

const FIELDS = {
  name: { placeholder: "support", help: "It becomes part of its URL." },
  description: {},
  servers: { help: "All their tools, prompts and resources." },
  toolkits: { help: "All their tools." },
  tools: { help: "Single ones. * matches anything." },
  discovery: {
    label: "The model finds tools",
    help: "With many tools, searching takes far fewer tokens than a list.",
    options: DISCOVERY,
  },
  result_limit: { label: "Largest result", placeholder: "64KiB", more: true },
};

const links = (section: string, names: string[]): ReactNode =>
  names.length > 0 && (
    <span className="row">
      {keyed(names, (name) => (
        <a href={href(section, name)}>{name}</a>
      ))}
    </span>
  );

function VirtualServerCard({ server }: { server: VirtualServer }): ReactNode {
  const { name, description, url, servers, toolkits, tools, discovery, result_limit } = server;
  const actions = (
    <EditAndDelete
      of="virtual-servers"
      which={{ name }}
      current={server}
      about="Its clients see the change at once."
      fields={FIELDS}
      consequences={<p>Its clients are disconnected. Its servers, toolkits and tools stay.</p>}
    />
  );
  return (
    <Card title={name} about={description} actions={actions}>
      <Facts
        of={{
          Servers: links("servers", servers),
          Toolkits: links("toolkits", toolkits),
          Tools:
            tools.length > 0 ? <code>{tools.join(", ")}</code> : servers.length + toolkits.length === 0 && "None yet",
          "Tools are found": DISCOVERY[discovery],
          "Largest result": result_limit,
        }}
      />
      <CopyBlock title="Give a client this URL, and a key" text={url} copy="Copy URL" />
    </Card>
  );
}

export function VirtualServers(): ReactNode {
  const paging = usePaging("page", 20);
  return (
    <Page
      title="Virtual servers"
      about="A selection of tools at a URL of its own. It narrows what a key may call, and never widens it."
      actions={
        <FormButton operation="virtual-servers.create" kind="primary" about="Choose what it offers." fields={FIELDS}>
          New virtual server
        </FormButton>
      }
    >
      <Loaded query={useRead("virtual-servers.list", {})}>
        {(all) => {
          const shown = all.slice(paging.offset, paging.offset + paging.size);
          return (
            <>
              {all.length === 0 && (
                <Card>
                  <Empty icon={Layers} title="No virtual servers yet.">
                    Make one to give a client only the tools for its job, or to save tokens by letting it search.
                  </Empty>
                </Card>
              )}
              {shown.map((server) => (
                <VirtualServerCard key={server.name} server={server} />
              ))}
              <Pager paging={{ ...paging, total: all.length }} shown={shown.length} />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
