import type { ReactNode } from "react";
import type { Texts } from "../../../forms/field-values";
import { ToolPicker } from "../../../forms/pickers";
import { Markdown } from "../../../ui/markdown";

/** What the forms for a new skill and for an existing one share. */
export const SKILL_FIELDS = {
  description: { help: "What it is for, and when to use it." },
  body: { label: "Instructions", help: "In Markdown." },
  triggers: {
    placeholder: "command:standup",
    help: "With command:NAME it is used for a message that begins with /NAME, and with schedule:NAME for that schedule.",
  },
  requires_tools: { label: "Required tools", widget: ToolPicker, more: true },
  max_tool_rounds: { label: "Most rounds of tool calls", more: true },
};

export const previewOf = ({ body }: Texts): ReactNode =>
  body && (
    <details>
      <summary>Preview</summary>
      <Markdown>{body}</Markdown>
    </details>
  );
