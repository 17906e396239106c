import { operationsOn, type Principal } from "@postern/core";
import type { Keyring } from "@postern/scopes";
import type { Registry, UpstreamServer } from "@postern/tool-registry";
import { z } from "zod";
import type { Approvals } from "../approvals.js";

/** A tool call in the audit log. */
type CallEvent = { at: number; name: string } & Record<
  "actor" | "actor_id" | "person" | "groups" | "arguments",
  string | null
>;

export interface ApprovalServices {
  approvals: Approvals;
  registry: Registry;
  keys: Pick<Keyring, "withNames" | "names" | "get" | "unrevoked">;
  groups: { names(): string[] };
  oidc: { isLive(principalId: string): boolean; lastKnown(principalId: string): Principal | undefined };
  agents: { roster: { list(principal: object): { name: string; groups?: string[] | undefined; roles: string[] }[] } };
  audit: {
    events(filter: {
      category: string[];
      since?: number | undefined;
      viewer: Principal;
      limit: number;
    }): Promise<CallEvent[]>;
  };
  upstreams: { get(id: string): { upstream: UpstreamServer } };
}

export const defineOperation = operationsOn<ApprovalServices>();

export const reason = z.string().max(1000).optional();
