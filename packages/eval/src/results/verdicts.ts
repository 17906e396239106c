import { isoTime, PosternError } from "@postern/core";
import { positionOf, type Run } from "../runs/runs.js";
import type { Candidate, UnblindedVerdict, Winner } from "../schemas.js";
import type { Database, Tables } from "../tables.js";
import { pagesOf } from "./paging.js";

type Side = UnblindedVerdict["winner"];
type Dimension = NonNullable<Candidate["dimensions"]>[number];

const MAX_DIMENSIONS = 32;
const SCORED_AS = { candidate: "wins", baseline: "losses", tie: "ties" } as const;

function sideOf(winner: Winner, first: Tables["eval_items"]["first"]): Side {
  if (winner === "tie") return "tie";
  return (winner === "a") === (first === "candidate") ? "candidate" : "baseline";
}

function sidesOf(dimensions: string | null, first: Tables["eval_items"]["first"]): [string, Side][] {
  const winners: Record<string, Winner> = JSON.parse(dimensions ?? "{}");
  return Object.entries(winners).map(([dimension, winner]) => [dimension, sideOf(winner, first)]);
}

/** Each judge's latest verdict on each item of a run. */
function latestVerdicts(db: Database, runId: number) {
  return db
    .selectFrom("eval_items as item")
    .innerJoin("eval_verdicts as verdict", "verdict.item_id", "item.id")
    .where("item.run_id", "=", runId)
    .where(({ not, exists, selectFrom }) =>
      not(
        exists(
          selectFrom("eval_verdicts as later")
            .select("later.id")
            .whereRef("later.item_id", "=", "verdict.item_id")
            .whereRef("later.judge_id", "=", "verdict.judge_id")
            .whereRef("later.id", ">", "verdict.id"),
        ),
      ),
    );
}

/** A page of each judge's latest verdicts, with the sides revealed. It is refused until judging closes. */
export async function verdictsOf(
  db: Database,
  { id, status, plan }: Run,
  { limit, offset }: { limit: number; offset: number },
): Promise<{ verdicts: UnblindedVerdict[]; total: number }> {
  if (status !== "closed")
    throw new PosternError("conflict", `The verdicts of run ${id} are hidden until its judging closes.`);
  const all = latestVerdicts(db, id);
  const { total } = await all.select(({ fn }) => fn.countAll<number>().as("total")).executeTakeFirstOrThrow();
  const rows = await all
    .select(["item_id", "pair", "first", "judge", "verdict.winner", "notes", "dimensions", "at"])
    .orderBy("pair")
    .orderBy("verdict.id")
    .limit(limit)
    .offset(offset)
    .execute();
  const verdicts = rows.map(({ item_id, pair, first, judge, winner, notes, dimensions, at }) => {
    const { variant, task } = positionOf(pair, plan);
    return {
      item_id,
      candidate: variant,
      task: task + 1,
      judge,
      a: first,
      winner: sideOf(winner, first),
      notes,
      dimensions: Object.fromEntries(sidesOf(dimensions, first)),
      at: isoTime(at),
    };
  });
  return { verdicts, total };
}

/** Each candidate's wins, losses and ties on the dimensions that judges scored most often. */
export async function dimensionsOf(db: Database, { id, plan, pairs_planned }: Run): Promise<Dimension[][]> {
  const tallies = plan.variants.slice(1).map(() => new Map<string, Dimension>());
  for (const [from, to] of pagesOf(pairs_planned)) {
    const rows = await latestVerdicts(db, id)
      .select(["pair", "first", "dimensions"])
      .where("dimensions", "is not", null)
      .where("pair", ">=", from)
      .where("pair", "<", to)
      .execute();
    for (const { pair, first, dimensions } of rows) {
      const tally = tallies[positionOf(pair, plan).variant - 1] as Map<string, Dimension>;
      for (const [dimension, side] of sidesOf(dimensions, first)) {
        const score = tally.get(dimension) ?? { dimension, wins: 0, losses: 0, ties: 0 };
        score[SCORED_AS[side]]++;
        tally.set(dimension, score);
      }
    }
  }
  const size = ({ wins, losses, ties }: Dimension): number => wins + losses + ties;
  return tallies.map((tally) =>
    [...tally.values()]
      .sort((a, b) => size(b) - size(a) || (a.dimension < b.dimension ? -1 : 1))
      .slice(0, MAX_DIMENSIONS),
  );
}
