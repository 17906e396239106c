import type { Era } from "../bench/eras.js";
import { growth, untilServing } from "./costs.js";
import { onPostgres, type Totals, withServer } from "./deployment.js";

export const IDLE_REPLICAS = 2;

export interface IdleCost {
  seconds: number;
  /** For each second, of a server with no replica. */
  bare: Totals;
  /** For each second, of a server and all its replicas. */
  withReplicas: Totals;
}

/** Watches two servers of its own for as long as `meanwhile` takes, which is long enough to take in periodic work. */
export function measureIdle(era: Era, meanwhile: () => Promise<void>): Promise<IdleCost> {
  return withServer((bare) =>
    onPostgres(IDLE_REPLICAS, [], async (idle) => {
      await untilServing(idle, era);
      const [bareBefore, before, started] = [await bare.read(), await idle.read(), performance.now()];
      await meanwhile();
      const seconds = (performance.now() - started) / 1000;
      return {
        seconds,
        bare: growth(bareBefore, await bare.read(), seconds),
        withReplicas: growth(before, await idle.read(), seconds),
      };
    }),
  );
}
