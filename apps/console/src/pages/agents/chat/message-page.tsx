import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { OutputOf } from "../../../api";
import { useRead } from "../../../queries";
import { useAddress } from "../../../route";
import { Button } from "../../../ui/button";
import { type Entry, entriesOf, withOpenCalls } from "./transcript";
import { PAGE_SIZE } from "./use-conversation";

type Messages = UseQueryResult<OutputOf<"sessions.messages">>;

interface MessagePage {
  /** Changes when the page is turned. */
  key: string;
  query: Messages;
  entries: Entry[];
  /** The index of the entry that the address points at. */
  marked: number;
  isLatest: boolean;
  earlier: ReactNode;
  later: ReactNode;
  toLatest(): void;
}

const idIn = (text: string): number | undefined => (/^\d{1,15}$/.test(text) ? Number(text) : undefined);

/** The page that the address asks for: the messages `before` one, those `from` one on, or else the latest. */
export function useMessagePage(id: string | undefined, latest: Messages, latestEntries: Entry[]): MessagePage {
  const [address, set] = useAddress({ before: "", from: "" });
  const [before, from] = [idIn(address.before), idIn(address.from)];
  const input = { conversation_id: id ?? "", limit: PAGE_SIZE };
  const isFromLatest = from !== undefined && from >= (latest.data?.messages[0]?.id ?? Infinity);
  const isLatest = (before ?? from) === undefined || isFromLatest;
  const paged = useRead("sessions.messages", { ...input, before, after: from && from - 1 }, { enabled: !isLatest });
  const readsForwards = !isLatest && from !== undefined;
  const previous = useRead("sessions.messages", { ...input, limit: 1, before: from }, { enabled: readsForwards });

  const query = isLatest ? latest : paged;
  const messages = query.data?.messages ?? [];
  const entries = isLatest ? latestEntries : withOpenCalls(entriesOf(messages), "continued");
  const hasEarlier = readsForwards ? previous.data?.messages.length : query.data?.has_more;
  const turnTo = (page: Partial<typeof address>): void => set({ before: "", from: "", ...page });
  return {
    key: `${before} ${from}`,
    query,
    entries,
    // A tool's result is shown in its call's entry, which comes before it.
    marked:
      from === undefined
        ? -1
        : Math.max(
            0,
            entries.findLastIndex(({ message_id = Infinity }) => message_id <= from),
          ),
    isLatest,
    earlier: Boolean(hasEarlier) && (
      <div className="row turn-page">
        <Button onClick={() => turnTo({ before: String(messages[0]?.id ?? from) })}>Earlier messages</Button>
      </div>
    ),
    later: !isLatest && (
      <div className="row turn-page">
        <Button onClick={() => turnTo({ from: String((messages.at(-1)?.id ?? 0) + 1) })}>Later messages</Button>
        <Button onClick={() => turnTo({})}>Latest</Button>
      </div>
    ),
    toLatest: () => turnTo({}),
  };
}
