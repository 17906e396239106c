import type { UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { InputOf, OutputOf } from "../../api";
import { count } from "../../format";
import { mentions } from "../../mentions";
import { useRead } from "../../queries";
import { href, useAddress, withParams } from "../../route";
import { Badge, type Tone } from "../../ui/badge";
import { Select, useSearchBox } from "../../ui/filters";
import { Loaded } from "../../ui/loaded";
import { Card } from "../../ui/page";
import { Table } from "../../ui/table";

export type CallerAccess = OutputOf<"why">["callers"][number];
export type ToolVerdict = CallerAccess["tools"][number];

export const OUTCOMES: Record<ToolVerdict["outcome"], { label: string; tone: Tone; verdict: string }> = {
  runs: { label: "allowed", tone: "good", verdict: "Yes. Its calls run without waiting." },
  held: { label: "needs approval", tone: "warn", verdict: "Only with approval. Each call waits for a person." },
  depends: { label: "depends", tone: "info", verdict: "It varies from call to call." },
  denied: { label: "denied", tone: "bad", verdict: "No. It sees the tool, but its calls are denied." },
  hidden: { label: "no access", tone: "plain", verdict: "No. It can't see or call the tool." },
};

export const whyAddress = (caller: string, tool?: string): string => withParams(href("why"), { caller, tool });

export const sentence = (text: string): string =>
  text.replace(/^[a-z]+(?= )/, (word) => word.charAt(0).toUpperCase() + word.slice(1)).replace(/(?<![.?!])$/, ".");

/** The gateway judges every tool for each answer, so a long answer is refreshed only once a minute. */
export function useWhy(input: InputOf<"why">, enabled = true): UseQueryResult<OutputOf<"why">> {
  const [wasLong, setLong] = useState(false);
  const query = useRead("why", input, { enabled, ...(wasLong && { every: 60_000 }) });
  const isLong = query.data?.callers.some(({ tools }) => tools.length > 500) ?? false;
  if (isLong !== wasLong) setLong(isLong);
  return query;
}

/** The access of a key or group itself, without that of its clients or of a person who has the same name. */
export function useAccessOf(
  caller: string,
  enabled = true,
): [UseQueryResult<OutputOf<"why">>, CallerAccess | undefined] {
  const query = useWhy({ caller }, enabled);
  return [query, query.data?.callers.find(({ name, client }) => name === caller && !client)];
}

/** Each tool's verdict, which links to its reasons. */
export function Verdicts({ caller, tools }: { caller: string; tools: readonly ToolVerdict[] }): ReactNode {
  const [search, searchBox] = useSearchBox("Search its tools");
  const [{ outcome }, set] = useAddress({ outcome: "" });
  const options = Object.entries(OUTCOMES).map(([name, { label }]) => [
    name,
    `${label.charAt(0).toUpperCase()}${label.slice(1)} (${count(tools.filter((tool) => tool.outcome === name).length)})`,
  ]);
  const isFiltered = search !== "" || outcome !== "";
  return (
    <>
      {(tools.length > 5 || isFiltered) && (
        <div className="row">
          {searchBox}
          <Select
            label="Verdict"
            any="Any verdict"
            options={Object.fromEntries(options)}
            value={outcome}
            onChange={(next) => set({ outcome: next })}
          />
        </div>
      )}
      <Table
        rows={tools.filter((tool) => (!outcome || tool.outcome === outcome) && mentions(search, tool.name))}
        keyOf={({ name }) => name}
        fill="Why"
        empty={isFiltered ? "None of its tools matches." : "It is granted no tools."}
        columns={{
          Tool: ({ name }) => <a href={whyAddress(caller, name)}>{name}</a>,
          Verdict: ({ outcome }) => <Badge tone={OUTCOMES[outcome].tone}>{OUTCOMES[outcome].label}</Badge>,
          Why: ({ reason, grants }) =>
            reason
              ? sentence(reason)
              : "Granted by " +
                grants
                  .map(
                    ({ pattern, group }) =>
                      `${pattern === "(admin)" ? "being an administrator" : pattern}${group ? `, from ${group}` : ""}`,
                  )
                  .join("; "),
        }}
      />
    </>
  );
}

interface ToolAccessProps {
  caller: string;
  query: UseQueryResult<unknown>;
  access: CallerAccess | undefined;
}

export function ToolAccess({ caller, query, access }: ToolAccessProps): ReactNode {
  return (
    <Card title="What it can call" actions={<a href={whyAddress(caller)}>Check another tool</a>}>
      <Loaded query={query}>{() => <Verdicts caller={caller} tools={access?.tools ?? []} />}</Loaded>
    </Card>
  );
}
