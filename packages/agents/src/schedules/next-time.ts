import { messageOf, PosternError, parseDuration } from "@postern/core";
import { Cron } from "croner";

const EVERY = /^@every\s+(.+)$/i;
const ZONE_PREFIX = /^(?:CRON_)?TZ=(\S+)\s+/;

/** Splits an optional `CRON_TZ=Zone` prefix from a schedule's expression. */
export function splitZone(expression: string): { schedule: string; timezone?: string } {
  const [prefix = "", timezone] = ZONE_PREFIX.exec(expression.trim()) ?? [];
  return { schedule: expression.trim().slice(prefix.length), ...(timezone && { timezone }) };
}

/**
 * The first time after `now` that a schedule is due, or null if never. Intervals count from `lastDue`. At a daylight
 * saving change, a skipped time fires at the jump, and a repeated time fires once.
 */
export function nextTime(schedule: string, timezone: string, now: number, lastDue: number = now): number | null {
  const refuse = (fault: string): PosternError =>
    new PosternError("invalid_input", `Invalid schedule "${schedule}": ${fault}`);
  try {
    new Intl.DateTimeFormat("en", { timeZone: timezone });
  } catch {
    throw new PosternError(
      "invalid_input",
      `timezone: "${timezone}" is not a time zone. Use a name such as "Europe/Paris".`,
    );
  }
  const [, interval] = EVERY.exec(schedule) ?? [];
  if (interval !== undefined) {
    const ms = parseDuration(interval) ?? 0;
    if (ms < 1000) throw refuse('expected an interval of a second or more, such as "@every 5m".');
    const next = lastDue + (Math.floor((now - lastDue) / ms) + 1) * ms;
    return Number.isNaN(new Date(next).getTime()) ? null : next;
  }
  try {
    if (!/^@\w+$|^\S+(?:\s+\S+){4,5}$/.test(schedule))
      throw new Error('expected five fields, as in "0 7 * * 1-5", or "@every 5m".');
    return new Cron(schedule, { timezone }).nextRun(new Date(now))?.getTime() ?? null;
  } catch (error) {
    throw refuse(messageOf(error).replace(/^CronPattern: /, ""));
  }
}
