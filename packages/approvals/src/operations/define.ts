import { operationsOn, type Principal } from "@postern/core";
import type { Keyring } from "@postern/scopes";
import type { Registry, UpstreamServer } from "@postern/tool-registry";
import { z } from "zod";
import type { Approvals } from "../approvals.js";
import type { Targets } from "../rules/targets.js";

/** A tool call in the audit log. */
type CallEvent = { at: number; name: string } & Record<
  "actor" | "actor_id" | "person" | "groups" | "arguments",
  string | null
>;

export interface ApprovalServices extends Targets {
  approvals: Approvals;
  registry: Registry;
  keys: Pick<Keyring, "withNames" | "names" | "unrevoked" | "get">;
  callersNamed(name: string): { principal: Principal }[];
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
