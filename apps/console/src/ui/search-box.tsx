import { type ReactNode, useEffect, useState } from "react";

/** Debounces a value. */
export function useSettled<Value>(value: Value): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), 200);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

/** Gives what is being searched for, and the box in which it is typed. */
export function useSearchBox(label: string, initial = ""): [string, ReactNode] {
  const [text, setText] = useState(initial);
  const box = (
    <input
      type="search"
      className="grow"
      aria-label={label}
      placeholder={label}
      value={text}
      onChange={({ target }) => setText(target.value)}
    />
  );
  return [useSettled(text.trim()), box];
}
