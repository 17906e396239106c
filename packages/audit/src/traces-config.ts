import { httpUrl, type Logger, type Tracer } from "@postern/core";
import { z } from "zod";

/** The `[traces]` table. */
export const tracesSchema = z.strictObject({
  endpoint: httpUrl.describe(
    "An OTLP/HTTP collector, such as http://127.0.0.1:4318/v1/traces. A change needs a restart",
  ),
  headers: z.record(z.string(), z.string()).default({}).describe("Sent with each export"),
  sample_ratio: z
    .number()
    .min(0)
    .max(1)
    .default(1)
    .describe("The share of calls traced, where the caller has not decided"),
});

export type TracesConfig = z.output<typeof tracesSchema>;

/** OpenTelemetry's SDK is loaded only here. */
export async function openTracer(config: TracesConfig, logger: Logger): Promise<Tracer & { close(): Promise<void> }> {
  return (await import("./otlp-tracer.js")).otlpTracer(config, logger);
}
