import type { ReactNode } from "react";
import { counted } from "../../../format";
import { linesOf, type Texts } from "../../../forms/field-values";
import { FormButton } from "../../../forms/form-button";
import { useRead } from "../../../queries";
import { go } from "../../../route";
import { Notice } from "../../../ui/notice";
import { ModelPicker, TaskSetPicker } from "../pickers";

const FIELDS = {
  task_set: { widget: TaskSetPicker, help: "" },
  agent: { help: "The agent whose variants are compared." },
  candidates: {
    widget: ModelPicker,
    help: "Up to 8, with commas between them. Each is a model, or settings such as provider=P model=M skill_revision=N.",
  },
  k: { label: "Samples of each task", help: "On each side. More samples cost more, and even out chance." },
  max_cost: { label: "Budget in dollars", placeholder: "10", help: "If you set one, every model needs a known price." },
  baseline: { widget: ModelPicker, more: true },
  max_tokens: { label: "Budget in tokens", help: "", more: true },
  max_sample_cost: { label: "Dollars for one sample", help: "By default, a twentieth of the budget.", more: true },
  max_sample_tokens: { label: "Tokens for one sample", help: "By default, a twentieth of the budget.", more: true },
  concurrency: { label: "Pairs sampled at once", help: "", more: true },
};

function Plan({ texts }: { texts: Texts }): ReactNode {
  const set = useRead("tasks.list", {}).data?.task_sets.find(({ name }) => name === texts.task_set);
  const { length } = linesOf(texts.candidates);
  if (!set || length === 0) return null;
  return (
    <Notice tone="info">
      This compares {counted(length, "candidates")} with the baseline on {counted(set.size, "tasks")}.
    </Notice>
  );
}

export function NewRun({ taskSet }: { taskSet?: string }): ReactNode {
  return (
    <FormButton
      operation="eval.run"
      kind="primary"
      fields={FIELDS}
      {...(taskSet && { fixed: { task_set: taskSet } })}
      preview={(texts) => <Plan texts={texts} />}
      submit="Start"
      onDone={({ run_id }) => go("evals", run_id)}
    >
      New run
    </FormButton>
  );
}
