import { KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import { mentions } from "../../mentions";
import { useRead } from "../../queries";
import { href, useAddress } from "../../route";
import { Badge } from "../../ui/badge";
import { Select, useSearchBox } from "../../ui/filters";
import { Loaded } from "../../ui/loaded";
import { Card, Empty, Page } from "../../ui/page";
import { Table } from "../../ui/table";
import { Time } from "../../ui/time";
import { AccessSummary, GroupLinks } from "./access-facts";
import { type Key, NewKey, SecretActions, statusOf, useStatus } from "./key-actions";

const STATUSES = {
  active: "Active",
  expired: "Expired",
  suspended: "Suspended",
  unissued: "No secret yet",
  revoked: "Revoked",
};

export function KeyStatus({ of }: { of: Key }): ReactNode {
  const status = useStatus(of);
  return <Badge>{status === "unissued" ? "no secret yet" : status}</Badge>;
}

export const TimeOrNever = ({ of }: { of: string | null }): ReactNode =>
  of ? <Time of={of} /> : <span className="muted">never</span>;

/** A revoked key is addressed by its id, since another may have its name now. */
const addressOf = ({ id, name, status }: Key): string => href("keys", status === "revoked" && id ? id : name);

export function Keys(): ReactNode {
  const [search, searchBox] = useSearchBox("Search keys, people or tools");
  const [{ status }, set] = useAddress({ status: "" });
  const isShown = (key: Key): boolean =>
    (!status || statusOf(key) === status) &&
    mentions(search, key.name, key.user, key.hint, ...key.groups, ...key.tools, ...key.scopes);
  return (
    <Page title="Keys" about="What each client, script or person may do." actions={<NewKey />}>
      <Loaded query={useRead("keys.list", {})}>
        {(keys) =>
          keys.length === 0 ? (
            <Card>
              <Empty icon={KeyRound} title="No keys yet.">
                A key lets a client or a script call the tools that you choose. Make one with New key.
              </Empty>
            </Card>
          ) : (
            <>
              <div className="row">
                {searchBox}
                <Select
                  label="Status"
                  any="Any status"
                  options={STATUSES}
                  value={status}
                  onChange={(next) => set({ status: next })}
                />
              </div>
              <Card>
                <Table
                  rows={keys
                    .filter(isShown)
                    .sort((a, b) => Number(a.status === "revoked") - Number(b.status === "revoked"))}
                  keyOf={({ id, name }) => id ?? name}
                  fill="Own access"
                  empty="No key matches."
                  columns={{
                    Name: (key) => (
                      <>
                        <a href={addressOf(key)}>{key.name}</a> {key.user && <small>for {key.user}</small>}
                      </>
                    ),
                    Status: (key) => <KeyStatus of={key} />,
                    Groups: ({ groups }) => <GroupLinks of={groups} />,
                    "Own access": (key) => <AccessSummary {...key} />,
                    Expires: (key) =>
                      !["revoked", "unissued"].includes(key.status) && <TimeOrNever of={key.expires_at} />,
                    "Last used": ({ last_used_at }) => <TimeOrNever of={last_used_at} />,
                  }}
                  actions={(key) => <SecretActions of={key} />}
                />
              </Card>
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
