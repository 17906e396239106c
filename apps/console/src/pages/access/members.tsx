import type { ReactNode } from "react";
import { FormButton } from "../../forms/form-button";
import { KeyPicker } from "../../forms/pickers";
import { useRead } from "../../queries";
import { href } from "../../route";
import { Action } from "../../ui/action";
import { Card } from "../../ui/page";
import { usePaging } from "../../ui/paging";
import { Table } from "../../ui/table";
import type { Group } from "./access-form";
import { KeyStatus } from "./keys";
import { whyAddress } from "./tool-access";

/** Keys join and leave here. Agents and an issuer's people do so in postern.toml, and invited people by an invitation. */
export function Members({ of: { name: group, members } }: { of: Group }): ReactNode {
  const listed = useRead("keys.list", {}).data ?? [];
  const keys = new Map(listed.flatMap((key) => (key.status === "revoked" ? [] : [[key.name, key]])));
  const paging = usePaging("members_page", 8);
  const add = (
    <FormButton
      operation="keys.update"
      fixed={{ add_groups: [group] }}
      title={`Add a key to ${group}`}
      about="It gets the group's access at once, and keeps its secret."
      fields={{ name: { label: "Key", help: "", widget: KeyPicker } }}
      only
      submit="Add"
    >
      Add a key
    </FormButton>
  );

  function member(name: string): ReactNode {
    const key = keys.get(name);
    if (!key) return /^(?:agent|invited):/.test(name) ? <a href={whyAddress(name)}>{name}</a> : name;
    return (
      <>
        <a href={href("keys", name)}>{name}</a> {key.user && <small>for {key.user}</small>} <KeyStatus of={key} />
      </>
    );
  }

  function leave(name: string): ReactNode {
    if (name.startsWith("invited:")) return <a href={`${href("clients")}?tab=invitations`}>Invitation</a>;
    if (keys.get(name)?.source !== "api") return listed.length > 0 && <small>in postern.toml</small>;
    return (
      <Action
        operation="keys.update"
        input={{ name, remove_groups: [group] }}
        confirm={`Take "${name}" out of ${group}?`}
        consequences={<p>It loses what the group gives. The group's limits and rules stop applying to it.</p>}
      >
        Remove
      </Action>
    );
  }

  return (
    <div className="members">
      <Card title="Members" actions={add}>
        <Table
          rows={members.slice(paging.offset, paging.offset + paging.size)}
          paging={{ ...paging, total: members.length }}
          keyOf={(name) => name}
          fill="Member"
          empty="Nobody is in this group yet."
          columns={{ Member: member }}
          actions={leave}
        />
      </Card>
    </div>
  );
}
