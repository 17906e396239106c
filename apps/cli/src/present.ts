import type { Operation } from "@postern/core";
import { isHeadersBlock, isObject, Json, type JsonObject } from "@postern/mcp-wire";
import type { OutputOf } from "@postern/server/operations";
import { printExport, reloadReport } from "./config-output.js";
import { evalPair, evalReport, tracedCall } from "./eval-report.js";
import { moreNote, withoutPaging } from "./reports/more-note.js";
import { whyReport } from "./reports/why-report.js";
import { details, printable, table } from "./table.js";

function toolResult(result: Json): string {
  const shown = (result.get("content")?.items ?? []).filter((block, at) => !isHeadersBlock(block, at));
  const blocks = shown.map((block) => {
    const { type, text, data, mimeType } = block.value as JsonObject;
    if (typeof text === "string") return text;
    return typeof data === "string"
      ? `[${type}: ${mimeType}, ${Buffer.byteLength(data, "base64")} bytes; add --json for it]`
      : block.text;
  });
  const text = blocks.length > 0 ? blocks.join("\n") : (result.get("structuredContent")?.text ?? "");
  return process.stdout.isTTY ? printable(text) : text;
}

function changes(diffs: Json, id?: string): string {
  const sections = diffs.items.map((each) => {
    const { tool, change, held, diff } = each.value as JsonObject;
    return printable(`${tool} (${change}; ${held ? "held back" : "served under its pinned text"})\n${diff}`);
  });
  const digest = diffs.items[0]?.get("digest")?.value;
  const how = id ? `run: postern servers accept ${id}` : "give servers accept:";
  const advice = digest ? [printable(`To accept exactly this, ${how} --digest ${digest}`)] : [];
  return [...sections, ...advice].join("\n\n") || "No changes.";
}

function upgrade(output: Json): string {
  const { id, from, to, removed, changes: diffs } = output.value as OutputOf<"servers.upgrade">;
  const lines = [
    from === to ? `"${id}" is at ${to}.` : `"${id}" went from ${from} to ${to}.`,
    ...(removed.length > 0 ? [`Tools that are gone: ${removed.join(", ")}`] : []),
  ];
  const diff = diffs.length > 0 ? `\n${changes(Json.of(diffs), id)}` : "No tool differs from its pin.";
  return `${printable(lines.join("\n"))}\n${diff}`;
}

function auditSummary(summary: Json): string {
  const tables = ["category", "status", "source"].flatMap((field) => {
    const counts = Object.entries(summary.get<Record<string, number>>(`by_${field}`)?.value ?? {});
    const rows = counts.sort(([, a], [, b]) => b - a).map(([name, events]) => Json.of({ [field]: name, events }));
    return rows.length > 0 ? [table(rows)] : [];
  });
  return [details(summary, ["total"]), ...tables].join("\n\n");
}

/** A table for each member that is a row or has any. */
function sections(output: Json): string {
  const tables = [...output.members].flatMap(([field, member]) => {
    if (!member.isArray && !member.isObject) return details(output, [field]);
    const rows = member.isArray ? member.items : [member];
    return rows.length > 0 ? [`${field}:\n${table(rows)}`] : [];
  });
  return tables.join("\n\n");
}

function importReport(output: Json): string {
  const report = output.value as OutputOf<"toolkits.import-openapi">;
  const { toolkit, dry_run, addresses, credentials, tokens, added, updated, changed } = report;
  const facts = { toolkit, address: addresses.join(", "), credential: credentials.join(", ") || "none", tokens };
  const lists = {
    [dry_run ? "To add" : "Added"]: added,
    [dry_run ? "To change" : "Changed"]: changed,
    [dry_run ? "To switch on" : "Switched on"]: report.reactivated,
    [dry_run ? "To switch off" : "Switched off"]: report.deactivated,
    Skipped: report.skipped,
    Notes: report.notes,
  };
  const suggested = report.suggested_credentials;
  const parts = [
    details(Json.of({ ...facts, unchanged: updated.length - changed.length || undefined })),
    ...Object.entries(lists).map(
      ([name, lines]) => lines.length && [`${name} (${lines.length}):`, ...lines].join("\n  "),
    ),
    suggested.length &&
      ["The API asks for a credential. Create one, and import with --credential:", ...suggested].join("\n  "),
    dry_run && "This was a dry run, which changed nothing.",
  ];
  return printable(parts.filter(Boolean).join("\n\n"));
}

const link = (output: Json): string =>
  `Open this in a browser. It works once:\n\n  ${printable(String(output.get("url")?.value))}\n`;

function invitation(output: Json): string {
  const { invitation, url } = output.value as OutputOf<"invitations.create">;
  const how = url ? "this link, to open or to paste" : "this, to paste";
  const fields = details(output, ["person", "groups", "open_until"]);
  return `${fields}\n\nSend them ${how} on the page that their client opens. It works once:\n\n  ${printable(url ?? invitation)}\n`;
}

function trialReport(output: Json): string {
  const { tool_trace, reply } = output.value as OutputOf<"schedules.try">;
  const facts = details(output, ["status", "model", "rounds", "input_tokens", "output_tokens", "cost_usd"]);
  return `${printable([...tool_trace.map(tracedCall), reply].join("\n"))}\n\n${facts}`;
}

/** An approval's fields. A script's code, and each of its calls in full, follow them. */
export function approvalReport(approval: Json, fields: readonly string[] = approval.keys): string {
  if (!approval.get("script_id")?.value) return details(approval.with({ rule: undefined }), fields);
  const shown = approval.get("arguments");
  const code = printable(String(shown?.get("code")?.value)).split("\n");
  const calls = (shown?.get("calls")?.items ?? []).map((call) => {
    const { number, tool } = call.value as JsonObject;
    return printable(`${String(number).padStart(4)}  ${tool} ${call.get("arguments")?.text}`);
  });
  const earlier = (shown?.get("earlier_writes")?.items ?? []).map(({ value }) => printable(`      ${value}`));
  if (earlier.length > 0) earlier.unshift("\nWrites that it has already sent:");
  // Every line of code is marked, so that none can pass for a call.
  const sections = ["\nScript:", ...code.map((line) => `     | ${line}`), ...earlier, "\nCalls:", ...calls];
  return [details(approval.with({ arguments: undefined }), fields), ...sections].join("\n");
}

/** By operation, for outputs that are neither a table nor a list of fields. */
const FORMATTERS: Record<string, ((output: Json) => string) | undefined> = {
  "tools.call": toolResult,
  why: whyReport,
  "servers.settings": (settings) => printable(JSON.stringify(settings.value, null, 2)),
  "approvals.show": approvalReport,
  "approvals.approve": approvalReport,
  "approvals.deny": approvalReport,
  "approvals.resolve": approvalReport,
  "servers.diff": changes,
  "servers.upgrade": upgrade,
  "servers.accept": (output) => {
    const names = output.get<string[]>("accepted")?.value ?? [];
    return names.length > 0 ? printable(`Accepted: ${names.join(", ")}`) : "No changes.";
  },
  "rules.remove": (rule) => printable(`Removed ${rule.get("id")?.value}, a rule for ${rule.get("caller")?.value}.`),
  "authorizations.revoke": (output) => `Revoked: ${output.get<string[]>("revoked")?.value.join(", ")}`,
  "audit.summary": auditSummary,
  "audit.telemetry": sections,
  "tools.tokens": sections,
  "toolkits.import-openapi": importReport,
  "servers.login": link,
  console: link,
  "invitations.create": invitation,
  reload: (output) => reloadReport(output.value as OutputOf<"reload">),
  "eval.summary": evalReport,
  "eval.pair": evalPair,
  "schedules.try": trialReport,
  "skills.try": trialReport,
  "sessions.messages": (output) =>
    (output.get("messages")?.items ?? [])
      .map((message) => {
        const calls =
          message
            .get("tool_calls")
            ?.items.map((call) => `→ ${call.get("name")?.value} ${call.get("arguments")?.value}`) ?? [];
        return printable(
          [`${message.get("role")?.value}, ${message.get("at")?.value}:`, message.get("content")?.value, ...calls]
            .filter(Boolean)
            .join("\n"),
        );
      })
      .join("\n\n") || "None.",
  "skills.get": (skill) =>
    `${details(skill.with({ body: undefined }))}\n\n${printable(String(skill.get("body")?.value))}`,
  "skills.diff": (revision) =>
    `${details(revision.with({ diff: undefined }))}\n\n${printable(String(revision.get("diff")?.value))}`,
};

function formatOutput({ name, cli }: Operation, output: Json): string {
  const format = FORMATTERS[name];
  if (format) return format(output);
  if (output.isArray) return table(output.items, cli?.columns);
  const key = name.startsWith("keys.") ? output.get("key") : undefined;
  const thing = output.with({
    warnings: undefined,
    ...(key && { key: undefined }),
  });
  const tables = [...thing.members].filter(
    ([, member]) => member.items[0]?.isObject && thing.members.size > 1 && !cli?.columns,
  );
  if (tables.length > 0) {
    const rest = thing.with(Object.fromEntries(tables.map(([field]) => [field, undefined])));
    return [details(rest), ...tables.map(([field, rows]) => `${field}:\n${table(rows.items)}`)]
      .filter(Boolean)
      .join("\n\n");
  }
  const [first, ...others] = thing.members.values();
  if (first?.isArray && others.length === 0) return table(first.items, cli?.columns);
  return details(thing, cli?.columns) + (key ? `\n\nThe key, which is shown only now:\n\n  ${key.value}\n` : "");
}

/** Prints an operation's output. A tool's own failure goes to stderr, and makes the command fail. */
export function present(operation: Operation, output: Json, asJson = false, input: JsonObject = {}): void {
  // An HTTP reply's headers go to stderr, so that its body can be parsed from a pipe.
  const headers = asJson ? undefined : output.get("content")?.items.find(isHeadersBlock);
  if (headers) process.stderr.write(`${printable(String(headers.get("text")?.value))}\n`);
  const failed = output.get("isError")?.value === true;
  const doctorFoundError =
    ["doctor", "agents.try"].includes(operation.name) &&
    output.items.some((finding) => finding.get("status")?.value === "error");
  if (failed || doctorFoundError) process.exitCode = 1;
  if (asJson) return console.log(output.text);
  // A tool's result may have any members.
  const isPaged = operation.name !== "tools.call";
  if (operation.name === "export") printExport(output.value as OutputOf<"export">);
  else console[failed ? "error" : "log"](formatOutput(operation, isPaged ? withoutPaging(output) : output));
  const note = isPaged && moreNote(operation, input, output);
  if (note) console.log(note);
  const nextBefore = operation.name.startsWith("sessions.") && output.get("next_before")?.value;
  if (nextBefore) console.error(`There are earlier ones: add --before ${nextBefore}`);
  const warnings = isObject(output.value) && operation.name !== "tools.call" ? output.value.warnings : undefined;
  for (const warning of Array.isArray(warnings) ? warnings : []) console.error(`Warning: ${printable(warning)}`);
}
