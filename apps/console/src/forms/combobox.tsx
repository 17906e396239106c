import { useCombobox } from "downshift";
import { ChevronDown, X } from "lucide-react";
import { type ClipboardEvent, type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { count } from "../format";
import { Button } from "../ui/button";
import { linesOf, type Texts, textOfItems } from "./field-values";
import { VERBATIM, type WidgetProps } from "./widget";

export interface Option {
  value: string;
  about?: string | null;
}

/** A hook that gives the options for what has been typed, and how many `more` there are. It reads nothing until `isOpen`. */
export type UseOptions = (search: string, isOpen: boolean, texts: Texts) => { options: Option[]; more?: number };

const MAX_OPTIONS = 50;
const useNone: UseOptions = () => ({ options: [] });

/**
 * Free text with suggestions. For a list, a comma or Enter ends an item. The item being typed is the text's last line,
 * so a preview and a submission count it too.
 */
export function Combobox({
  field,
  text,
  texts,
  control,
  onChange,
  useOptions = useNone,
}: WidgetProps & { useOptions?: UseOptions }): ReactNode {
  const isList = field.kind === "list";
  const cut = isList ? text.lastIndexOf("\n") + 1 : 0;
  const [chosen, typed] = [[...new Set(linesOf(text.slice(0, cut)))], text.slice(cut)];
  const type = (next: string): void =>
    onChange(isList ? textOfItems(chosen) + next.replace(/\s*,\s*/g, "\n").trimStart() : next);

  const [isOpen, setOpen] = useState(false);
  const { options, more = 0 } = useOptions(typed.trim(), isOpen, texts);
  const offered = options.filter(({ value }) => !chosen.includes(value));
  const items = offered.slice(0, MAX_OPTIONS);
  const unlisted = more + offered.length - items.length;
  const isShown = isOpen && items.length > 0;
  const { getInputProps, getMenuProps, getItemProps, highlightedIndex } = useCombobox({
    items,
    isOpen: isShown,
    inputId: control.id,
    labelId: control["aria-labelledby"],
    inputValue: typed,
    selectedItem: null,
    itemToString: (item) => item?.value ?? "",
    onStateChange({ type: event, isOpen: opens, selectedItem }) {
      if (opens !== undefined) setOpen(opens);
      if (selectedItem && event !== useCombobox.stateChangeTypes.InputBlur)
        type(selectedItem.value + (isList ? "\n" : ""));
    },
  });

  const menu = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (isShown && items.length > 0) menu.current?.scrollIntoView({ block: "nearest" });
  }, [isShown, items.length]);

  function onKeyDown(event: KeyboardEvent): void {
    if (!isList || event.nativeEvent.isComposing) return;
    if (event.key === "Backspace" && typed === "") onChange(textOfItems(chosen.slice(0, -1)));
    if (event.key !== "Enter" || typed === "" || (isShown && highlightedIndex >= 0)) return;
    event.preventDefault();
    type(`${typed}\n`);
  }

  function onPaste(event: ClipboardEvent): void {
    const pasted = event.clipboardData.getData("text");
    if (!isList || !pasted.includes("\n")) return;
    event.preventDefault();
    type(`${typed}${pasted}\n`);
  }

  return (
    <div className="combobox">
      <div className="chips">
        {chosen.map((item) => (
          <span key={item} className="chip">
            {item}
            <Button
              kind="quiet"
              icon={X}
              label={`Remove ${item}`}
              onClick={() => onChange(textOfItems(chosen.filter((each) => each !== item)) + typed)}
            />
          </span>
        ))}
        <input
          {...getInputProps({
            ...control,
            ...VERBATIM,
            "aria-required": field.required,
            placeholder: chosen.length > 0 ? undefined : field.placeholder,
            onChange: ({ currentTarget }) => type((currentTarget as HTMLInputElement).value),
            onBlur: () => setOpen(false),
            onKeyDown,
            onPaste,
          })}
        />
      </div>
      {useOptions !== useNone && <ChevronDown className="picker-mark" />}
      <div ref={menu} className="options" hidden={!isShown}>
        <ul {...getMenuProps({ "aria-label": `Suggestions for ${field.label}` })}>
          {isShown &&
            items.map((item, index) => (
              <li key={item.value} {...getItemProps({ item, index })} data-highlighted={index === highlightedIndex}>
                {item.value} <small>{item.about}</small>
              </li>
            ))}
        </ul>
        {unlisted > 0 && <small>{count(unlisted)} more. Type to narrow them.</small>}
      </div>
    </div>
  );
}
