import type { ApprovalRow } from "@postern/approvals";

const MAX_CARDS_PER_CALLER = 5;
const MAX_CARDS = 10;
/** An older card that nobody has decided no longer keeps a new call from getting its own. */
const RECENT_MS = 60_000;

type HeldCall = Pick<ApprovalRow, "id" | "caller_id">;

/** Chooses which held calls get a card, and which are gathered into a summary. */
export class FloodControl<Call extends HeldCall> {
  #gathered = new Set<string>();

  /** `pending` is oldest first, and `postedAt` has the time of each card by its approval's id. */
  sort(pending: readonly Call[], postedAt: ReadonlyMap<string, number>): { toPost: Call[]; gathered: Call[] } {
    const cards = pending.flatMap(({ id, caller_id }) => {
      const at = postedAt.get(id);
      return at === undefined ? [] : { caller_id, isRecent: at > Date.now() - RECENT_MS };
    });
    const flooding = new Set(pending.flatMap(({ id, caller_id }) => (this.#gathered.has(id) ? caller_id : [])));
    let recent = cards.filter(({ isRecent }) => isRecent).length;
    const counts = new Map<string, number>();
    const count = (caller: string): number => counts.get(caller) ?? 0;
    // In a flood every undecided card counts, or the rest would trickle in for as long as they wait.
    for (const { caller_id, isRecent } of cards)
      if (isRecent || flooding.has(caller_id)) counts.set(caller_id, count(caller_id) + 1);

    const [toPost, gathered]: [Call[], Call[]] = [[], []];
    const unposted = pending.filter(({ id }) => !postedAt.has(id));
    for (const call of unposted.sort((one, other) => count(one.caller_id) - count(other.caller_id))) {
      const hasRoom = recent < MAX_CARDS && count(call.caller_id) < MAX_CARDS_PER_CALLER;
      (hasRoom ? toPost : gathered).push(call);
      if (!hasRoom) continue;
      recent++;
      counts.set(call.caller_id, count(call.caller_id) + 1);
    }
    this.#gathered = new Set(gathered.map(({ id }) => id));
    return { toPost, gathered };
  }
}
