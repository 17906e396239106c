import jStat from "jstat";

/** The tolerance for floating-point error in a comparison with a limit. */
export const ROUNDING = 1e-10;

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export const mean = (values: readonly number[]): number => (values.length > 0 ? sum(values) / values.length : 0);

/** The exact one-sided sign test: the chance of at least this many wins from a fair coin. */
export function signTest(wins: number, losses: number): number {
  return wins === 0 ? 1 : jStat.beta.cdf(0.5, wins, losses + 1);
}

/** The exact (Clopper–Pearson) 95% interval of a win rate. */
export function intervalOf(wins: number, losses: number): { low: number; high: number } {
  return {
    low: wins === 0 ? 0 : jStat.beta.inv(0.025, wins, losses + 1),
    high: losses === 0 ? 1 : jStat.beta.inv(0.975, wins + 1, losses),
  };
}

/**
 * The p-value of a one-sided paired t test that the differences are above zero. A few equal differences would give p =
 * 0, so the result is never below the chance that all their signs agree by luck.
 */
export function pairedTest(differences: readonly number[]): number {
  const { length } = differences;
  const average = mean(differences);
  if (length < 2 || differences.every((difference) => difference === 0)) return 1;
  const error = Math.sqrt(sum(differences.map((difference) => (difference - average) ** 2)) / (length - 1) / length);
  const p = error > Math.abs(average) / 1e6 ? jStat.studentt.cdf(-average / error, length - 1) : Number(average < 0);
  return Math.max(p, 0.5 ** differences.filter(Boolean).length);
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
