import { z } from "zod";
import { PosternError } from "../errors.js";

export const slotsField = z
  .int()
  .min(1)
  .max(100)
  .optional()
  .describe("Also split the period into so many equal parts; needs since");

/** A period divided into equal time slots, as for a chart. */
export interface Slots {
  starts: number[];
  width: number;
}

export function slotsOf({
  since,
  until = Date.now(),
  slots,
}: { [Field in "since" | "until" | "slots"]?: number | undefined }): Slots | undefined {
  if (slots === undefined) return undefined;
  if (since === undefined || since >= until)
    throw new PosternError("invalid_input", "slots needs a since that is before until.");
  const width = Math.ceil((until - since) / slots);
  return { width, starts: Array.from({ length: slots }, (_, at) => since + at * width) };
}
