import { ArrowDown } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { Button } from "../../../ui/button";
import { Markdown } from "../../../ui/markdown";
import { Notice } from "../../../ui/notice";
import { Time } from "../../../ui/time";
import { Trace } from "../trace";
import type { Entry } from "./transcript";

const NEAR_END_PX = 24;

function show(entry: Entry): ReactNode {
  switch (entry.kind) {
    case "call":
      return <Trace call={entry.call} />;
    case "assistant":
      return <Markdown>{entry.text}</Markdown>;
    case "summary":
      return (
        <Notice title="Summary of what came before">
          <Markdown>{entry.text}</Markdown>
        </Notice>
      );
    case "note":
      return <small>{entry.text}</small>;
    case "user":
      return (
        <>
          <p className="prose">{entry.text}</p>
          <small>{entry.at ? <Time of={entry.at} /> : "\u00a0"}</small>
        </>
      );
  }
}

/** Entries, of which the one at `marked` is picked out. */
export function Entries({ of, marked }: { of: Entry[]; marked?: number }): ReactNode {
  // Counted from their turn's message, so that an open call stays open when older messages leave the page.
  let [turn, step] = [0, 0];
  return of.map((entry, at) => {
    if (entry.kind === "user") [turn, step] = [entry.message_id ?? -at - 1, 0];
    const key = entry.kind === "call" ? `${entry.id} ${step++}` : `${turn} ${step++}`;
    return (
      <div key={key} className={`said ${entry.kind}`} aria-current={at === marked || undefined}>
        {show(entry)}
      </div>
    );
  });
}

/** Opens at its marked entry, or else at its end. It follows what is added only while the reader is at the end. */
export function Log({ children }: { children: ReactNode }): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const place = useRef({ follows: true, top: 0, isAtMark: false });
  const [isAway, setAway] = useState(false);

  function toEnd(): void {
    const element = box.current as HTMLElement;
    element.scrollTop = element.scrollHeight;
    place.current = { follows: true, top: element.scrollTop, isAtMark: false };
  }

  function onScroll(): void {
    const { scrollTop: top, scrollHeight, clientHeight } = box.current as HTMLElement;
    const isAtEnd = scrollHeight - top - clientHeight < NEAR_END_PX;
    const { follows, top: before, isAtMark } = place.current;
    place.current = { top, follows: isAtEnd || (follows && top >= before), isAtMark: isAtMark && top === before };
    setAway(!place.current.follows);
  }

  useLayoutEffect(() => {
    const element = box.current as HTMLElement;
    place.current.isAtMark = true;
    const observer = new ResizeObserver(() => {
      const mark = place.current.isAtMark && element.querySelector<HTMLElement>("[aria-current]");
      if (mark) {
        element.scrollTop = mark.offsetTop - element.clientHeight / 4;
        place.current = { follows: false, top: element.scrollTop, isAtMark: true };
      } else if (place.current.follows) toEnd();
    });
    for (const each of [element, element.firstElementChild as Element]) observer.observe(each);
    return () => observer.disconnect();
  }, []);

  return (
    <div className="log">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which a keyboard must be able to do */}
      <div ref={box} role="log" aria-label="Messages" tabIndex={0} onScroll={onScroll}>
        <div className="stack">{children}</div>
      </div>
      {isAway && <Button icon={ArrowDown} label="Scroll to the end" onClick={toEnd} />}
    </div>
  );
}
