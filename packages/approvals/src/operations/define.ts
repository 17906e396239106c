import { operationsOn } from "@postern/core";
import type { Registry, UpstreamServer } from "@postern/tool-registry";
import { z } from "zod";
import type { Approvals } from "../approvals.js";

export interface ApprovalServices {
  approvals: Approvals;
  registry: Registry;
  keys: { withNames<Result>(work: (names: string[]) => Promise<Result>): Promise<Result> };
  oidc: { isLive(principalId: string): boolean };
  agents: { roster: { list(principal: object): { name: string }[] } };
  upstreams: { get(id: string): { upstream: UpstreamServer } };
}

export const defineOperation = operationsOn<ApprovalServices>();

export const reason = z.string().max(1000).optional();
