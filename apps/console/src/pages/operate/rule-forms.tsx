import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef } from "react";
import { call, type OutputOf } from "../../api";
import type { FieldSpecs } from "../../forms/field-specs";
import { linesOf, type Texts, textOfItems } from "../../forms/field-values";
import { FormButton } from "../../forms/form-button";
import { LinesInput } from "../../forms/inputs";
import { RuleCallerPicker } from "../../forms/pickers";
import { Badge } from "../../ui/badge";
import { Button } from "../../ui/button";
import { Notice, Warnings } from "../../ui/notice";
import { Table } from "../../ui/table";
import { Time } from "../../ui/time";
import { toast } from "../../ui/toast";

export type Rule = OutputOf<"rules.list">[number];

const TONES = { deny: "bad", hold: "warn", approve: "good", none: "plain" } as const;
const TRIED_CALLS = 10;

export function RuleAction({ of }: { of: keyof typeof TONES }): ReactNode {
  return <Badge tone={TONES[of]}>{of === "none" ? "not covered" : of}</Badge>;
}

const FIELDS = {
  action: {
    required: true,
    options: { deny: "Deny the call", hold: "Hold it for a person", approve: "Approve it without asking" },
    help: "If several rules apply, deny wins over hold, and hold over approve.",
  },
  caller: {
    required: true,
    widget: RuleCallerPicker,
    help: "A key's name, group:NAME, agent:NAME or oidc:USER. A * matches anything.",
  },
  tools: { required: true, help: "Names or patterns. One that begins with ! leaves tools out." },
  when: {
    label: "Condition",
    widget: LinesInput,
    // One made from a call has that call's arguments in it.
    sensitive: true,
    placeholder: "None: every call",
    help: 'In CEL, on args, tool, caller, tainted and now. For writes: "write" in tool.effects. By argument: args.amount > 100, or !within(args.path, "/srv").',
  },
  reason: { help: "The caller of a denied or held call is told this." },
  expires: {
    label: "Ends",
    placeholder: "Never",
    help: "After a time such as 2h or 30d, or on a date such as 2030-01-31.",
  },
  name: { placeholder: "hold-writes", help: "Approvers and the audit log see it. Without one, an id is made." },
} satisfies FieldSpecs;

/** What the rule being written would have done with the latest calls that it covers. */
function Trial({ texts: { action, caller, tools, when } }: { texts: Texts }): ReactNode {
  const rule = { action, caller, tools: linesOf(tools), when: when || undefined, limit: TRIED_CALLS };
  const { mutateAsync, variables, data, error } = useMutation({
    mutationFn: (input: typeof rule) => call("rules.test", input),
  });
  const isCurrent = JSON.stringify(variables) === JSON.stringify(rule);
  const section = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (data || error) section.current?.scrollIntoView({ block: "nearest" });
  }, [data, error]);
  return (
    <div className="stack" ref={section}>
      <div className="row">
        {/* An error is shown below, since a toast would be behind the dialog. */}
        <Button disabled={!action || !caller || !tools} onClick={() => mutateAsync(rule).catch(() => {})}>
          Try on recent calls
        </Button>
        <small>Nothing is saved.</small>
      </div>
      {isCurrent && error && <Notice tone="bad">{error.message.replace(/^when: /, "The condition, ")}</Notice>}
      {isCurrent && <Warnings of={data?.calls.length ? data.warnings : undefined} />}
      {isCurrent && data && (
        <Table
          rows={data.calls}
          paging={false}
          keyOf={(tried) => data.calls.indexOf(tried)}
          fill="Arguments"
          empty="No recent call is from this caller to these tools."
          columns={{
            "Latest calls": ({ tool, caller, at }) => (
              <>
                {tool}
                <br />
                <small>
                  {caller}, <Time of={at} />
                </small>
              </>
            ),
            Outcome: ({ outcome, failure, uncertain }) => (
              <>
                <RuleAction of={outcome} /> <small>{failure ?? uncertain}</small>
              </>
            ),
            Arguments: (tried) => tried.arguments,
          }}
        />
      )}
    </div>
  );
}

const trial = (texts: Texts): ReactNode => <Trial texts={texts} />;

export function NewRule(): ReactNode {
  return (
    <FormButton operation="rules.add" kind="primary" fields={FIELDS} preview={trial} submit="Add rule">
      New rule
    </FormButton>
  );
}

export function EditRule({ rule }: { rule: Rule }): ReactNode {
  return (
    <FormButton
      operation="rules.update"
      fixed={{ id: rule.id }}
      current={{ ...rule, expires: rule.expires_at }}
      title="Edit rule"
      about="A change holds at once, for waiting calls too."
      fields={{
        ...FIELDS,
        name: {
          label: "New name",
          help: "Approvers and the audit log see it. A rule with no name gets a new id at each change.",
        },
      }}
      preview={trial}
    >
      Edit
    </FormButton>
  );
}

/** Begins with the narrowest rule that would approve the call. */
export function RuleFromCall({ approval: { id, rule } }: { approval: OutputOf<"approvals.show"> }): ReactNode {
  if (!rule) return null;
  return (
    <FormButton
      operation="rules.add"
      fixed={{ action: "approve" }}
      draft={`rule from ${id}`}
      preset={{ caller: rule.caller, tools: textOfItems(rule.tools), when: rule.when ?? "" }}
      title="Approve such calls without asking"
      about={
        rule.when
          ? "It begins as exactly this call. Widen it as you need."
          : "This call's arguments are too long for a condition, so the rule begins by covering any arguments."
      }
      fields={{ ...FIELDS, reason: false }}
      preview={({ when }) => !when && <Notice tone="warn">With no condition, any arguments are approved.</Notice>}
      submit="Add rule"
      onDone={() => toast("The rule is in force.", "good")}
    >
      Make a rule
    </FormButton>
  );
}
