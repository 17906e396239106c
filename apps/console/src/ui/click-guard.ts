// Keeps a button from taking a click that was meant for whatever was in its place a moment ago. While a button is
// settling it has `aria-disabled`, and `data-settling` says whether it "moved" (or appeared) or "changed" its subject.

import { type RefObject, useLayoutEffect, useRef } from "react";

/** About as long as it takes to see a change and hold back a click. */
const SETTLE_MS = 500;
/** A change this soon after the person's own click is taken as its result, which they expect. */
const EXPECTED_MS = 2000;
const TOLERANCE_PX = 4;

interface Place {
  onScreen: DOMRect;
  /** In the layout, which scrolling doesn't change. */
  offset: string;
  pageHeight: number;
}

interface Watched {
  place: Place;
  timer?: ReturnType<typeof setTimeout>;
  /** It came under a resting pointer unasked, and the pointer has not left it since. */
  isUnderPointer?: boolean;
}

const watched = new Map<HTMLElement, Watched>();
let pointer: { x: number; y: number } | undefined;
let lastClick: { at: number; place: DOMRect } | undefined;

function placeOf(button: HTMLElement): Place {
  let [x, y] = [0, 0];
  for (let each: Element | null = button; each instanceof HTMLElement; each = each.offsetParent)
    [x, y] = [x + each.offsetLeft, y + each.offsetTop];
  return { onScreen: button.getBoundingClientRect(), offset: `${x} ${y}`, pageHeight: document.body.scrollHeight };
}

const holdsPointer = ({ left, right, top, bottom }: DOMRect): boolean =>
  pointer !== undefined && pointer.x >= left && pointer.x <= right && pointer.y >= top && pointer.y <= bottom;

function unsettle(button: HTMLElement, state: Watched, why: "moved" | "changed"): void {
  const isExpected = lastClick && performance.now() - lastClick.at < EXPECTED_MS && holdsPointer(lastClick.place);
  state.isUnderPointer = !isExpected && holdsPointer(state.place.onScreen);
  if (button.dataset.settling !== "changed") button.dataset.settling = why;
  button.ariaDisabled = "true";
  clearTimeout(state.timer);
  state.timer = setTimeout(() => {
    delete button.dataset.settling;
    button.ariaDisabled = null;
  }, SETTLE_MS);
}

function measure(): void {
  // All are read before any is written, so that the page is laid out once.
  const readings = [...watched].map(([button, state]) => ({
    button,
    state,
    before: state.place,
    now: placeOf(button),
  }));
  for (const { button, state, before, now } of readings) {
    state.place = now;
    const distance = Math.hypot(now.onScreen.x - before.onScreen.x, now.onScreen.y - before.onScreen.y);
    // A page that shrinks can scroll by itself.
    const isByLayout = now.offset !== before.offset || now.pageHeight < before.pageHeight;
    if (distance > TOLERANCE_PX && isByLayout) unsettle(button, state, "moved");
  }
}

new MutationObserver(measure).observe(document.body, {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ["open", "hidden"],
});
new ResizeObserver(measure).observe(document.body);
addEventListener("scroll", measure, { capture: true, passive: true });
addEventListener("pointermove", ({ pointerType, clientX: x, clientY: y }) => {
  pointer = pointerType === "touch" ? undefined : { x, y };
  for (const state of watched.values()) state.isUnderPointer &&= holdsPointer(state.place.onScreen);
});
addEventListener(
  "click",
  ({ target }) => {
    lastClick = { at: performance.now(), place: (target as Element).getBoundingClientRect() };
  },
  { capture: true },
);

/** Guards a button for as long as it has a subject. Gives a function that says whether a press of it is meant for it. */
export function useClickGuard(
  ref: RefObject<HTMLElement | null>,
  subject: string | undefined,
): (by: "pointer" | "keyboard") => boolean {
  const isNew = useRef(true);
  useLayoutEffect(() => {
    const button = ref.current;
    if (!button || subject === undefined) return;
    const state: Watched = { place: placeOf(button) };
    watched.set(button, state);
    unsettle(button, state, isNew.current ? "moved" : "changed");
    isNew.current = false;
    return () => {
      clearTimeout(state.timer);
      delete button.dataset.settling;
      button.ariaDisabled = null;
      watched.delete(button);
    };
  }, [ref, subject]);

  return (by) => {
    const state = ref.current && watched.get(ref.current);
    if (!state) return true;
    const settling = ref.current?.dataset.settling;
    // The focus moves with its button, so only a new subject can surprise a keyboard.
    if (by === "keyboard") return settling !== "changed";
    const { isUnderPointer } = state;
    state.isUnderPointer = false;
    return !settling && !isUnderPointer;
  };
}
