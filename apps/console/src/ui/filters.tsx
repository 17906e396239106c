import { Search } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { words } from "../format";
import { useAddress } from "../route";

const DEBOUNCE_MS = 200;

/** Debounces a value. */
export function useSettled<Value extends string>(value: Value): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

function SearchBox({ label, name }: { label: string; name: string }): ReactNode {
  const [address, set] = useAddress({ [name]: "" });
  /** What has been typed, until it is in the address. */
  const [typed, setTyped] = useState<string>();
  const commit = useEffectEvent(() => {
    // A search is one step in the history, however many letters it has.
    set({ [name]: typed }, { replace: address[name] !== "" });
    setTyped(undefined);
  });
  useEffect(() => {
    const timer = typed === undefined ? undefined : setTimeout(commit, DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <div className="search grow">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={typed ?? address[name]}
        onChange={({ target }) => setTyped(target.value)}
      />
    </div>
  );
}

/** Gives what is being searched for, which is kept in the address, and the box in which it is typed. */
export function useSearchBox(label: string, name = "q"): [string, ReactNode] {
  const [address] = useAddress({ [name]: "" });
  return [address[name]?.trim() ?? "", <SearchBox key={name} label={label} name={name} />];
}

interface SelectProps {
  label: string;
  value: string;
  /** Values, or labels by their value. */
  options: readonly string[] | Record<string, string>;
  /** The label of the empty value, such as "Any status". */
  any?: string;
  onChange(value: string): void;
}

/** A filter's menu. A value that is not among its options, as from an edited address, is shown all the same. */
export function Select({ label, value, options, any, onChange }: SelectProps): ReactNode {
  const listed = Array.isArray(options) ? options.map((each) => [each, words(each)]) : Object.entries(options);
  const labels = new Map([...(any ? [["", any]] : []), ...listed] as [string, string][]);
  if (!labels.has(value)) labels.set(value, value);
  return (
    <select aria-label={label} value={value} onChange={({ target }) => onChange(target.value)}>
      {[...labels].map(([each, text]) => (
        <option key={each} value={each}>
          {text}
        </option>
      ))}
    </select>
  );
}
