const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
] as const;

export const count = (value: number): string => value.toLocaleString("en");

export const counted = (value: number, plural: string): string =>
  `${count(value)} ${value === 1 ? plural.slice(0, -1) : plural}`;

export const percent = (share: number | null): string =>
  share === null ? "–" : `${Number((share * 100).toFixed(1))}%`;

export function duration(ms: number | null): string {
  if (ms === null) return "–";
  return ms >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
}

/** A small amount keeps two significant digits, so that only nothing reads as zero. */
export function dollars(usd: number): string {
  const digits = usd > 0 && usd < 0.1 ? 1 - Math.floor(Math.log10(usd)) : 2;
  return `$${usd.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: Math.min(digits, 20) })}`;
}

/** Formats a cost. An unknown price is never shown as zero. */
export function spend({ cost_usd, known_cost_usd }: { cost_usd: number | null; known_cost_usd: number }): string {
  return cost_usd !== null ? dollars(cost_usd) : known_cost_usd > 0 ? `over ${dollars(known_cost_usd)}` : "unknown";
}

export function fromNow(time: string): string {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? [];
  return unit && size ? relative.format(Math.round(seconds / size), unit) : "now";
}

export const words = (name: string): string => name.replace(/_/g, " ");

/** Who switched a server or tool off, when and why. Undefined if nobody has. */
export function switchedOff(
  thing: Record<"disabled_by" | "disabled_at" | "disabled_reason", string | null>,
): string | undefined {
  const { disabled_by: by, disabled_at: at, disabled_reason: reason } = thing;
  return by && at ? `Switched off by ${by} ${fromNow(at)}${reason ? `: ${reason}` : "."}` : undefined;
}

/** The gateway's advice on what to run or pass at a terminal, for things that the console has buttons for. */
const COMMANDS =
  /(?: (?:On a command line, |(?:See|For [a-z ]+|To [a-z ,]+): postern )|: postern servers ).*| \(--(?:read|hosts) .*?\)/g;

/** The gateway's advice that names a server's settings, and the same by the labels of the console's fields. */
const SETTING_ADVICE = [
  ['under sandbox = "strict", and sees only its own program, "read" and "write"', "in a strict sandbox"],
  ['add that to "read" or "write"', "under Sandbox, add that to May read or May change"],
  ['add that to "hosts"', "under Sandbox, add that to May connect to"],
  ['as "command", and its arguments as "args"', "as Command, and the rest as Arguments"],
] as const;

export const withoutCommands = (message: string): string =>
  SETTING_ADVICE.reduce((text, [advice, shown]) => text.replace(advice, shown), message.replace(COMMANDS, ""));
