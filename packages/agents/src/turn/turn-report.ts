import { NO_SPEND, type Spend } from "../model/costs.js";
import type { Turn } from "./turn.js";

export interface TurnReport extends Spend {
  rounds: number;
  provider?: string | undefined;
  model?: string | undefined;
  warnings?: string[] | undefined;
}

/** What a turn has used so far, and who answered. A turn that is still queued is undefined, and has used nothing. */
export function reportOf(turn: Turn | undefined): TurnReport {
  return {
    rounds: turn?.rounds ?? 0,
    provider: turn?.answeredBy?.provider.name,
    model: turn?.answeredBy?.name,
    warnings: turn?.warnings.size ? [...turn.warnings] : undefined,
    ...(turn?.budget.spend ?? NO_SPEND),
  };
}
