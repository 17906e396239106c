import {
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";
import { ExportResultCode, W3CTraceContextPropagator } from "@opentelemetry/core";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { resourceFromAttributes } from "@opentelemetry/resources";
import {
  BasicTracerProvider,
  BatchSpanProcessor,
  ParentBasedSampler,
  type SpanExporter,
  TraceIdRatioBasedSampler,
} from "@opentelemetry/sdk-trace-base";
import { type Logger, messageOf, type Tracer, VERSION } from "@postern/core";
import { isProxied, proxyAgentFor } from "@postern/core/network";
import { describeOutcome, describeRequest } from "./span-conventions.js";
import type { TracesConfig } from "./traces-config.js";

/** Logs the first of each run of failed exports. OpenTelemetry itself reports them only to its global logger. */
function withFailureLogging(exporter: SpanExporter, logger: Logger): SpanExporter {
  let failing = false;
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        const failed = result.code !== ExportResultCode.SUCCESS;
        if (failed && !failing) logger.warn({ reason: messageOf(result.error) }, "Traces can't be exported");
        failing = failed;
        done(result);
      }),
    shutdown: () => exporter.shutdown(),
  };
}

/** Exports a span for each call over OTLP. It registers nothing globally, so a host's own tracing is not affected. */
export function otlpTracer(
  { endpoint, headers, sample_ratio }: TracesConfig,
  logger: Logger,
): Tracer & { close(): Promise<void> } {
  const url = new URL(endpoint);
  const httpAgentOptions = isProxied(url) ? () => proxyAgentFor(url) : undefined;
  const exporter = new OTLPTraceExporter({ url: endpoint, headers, timeoutMillis: 3000, httpAgentOptions });
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ "service.name": "postern", "service.version": VERSION }),
    sampler: new ParentBasedSampler({ root: new TraceIdRatioBasedSampler(sample_ratio) }),
    spanProcessors: [new BatchSpanProcessor(withFailureLogging(exporter, logger))],
  });
  const tracer = provider.getTracer("postern", VERSION);
  const propagator = new W3CTraceContextPropagator();
  return {
    start(entry, request) {
      const parent = propagator.extract(ROOT_CONTEXT, request.context, defaultTextMapGetter);
      const { name, attributes } = describeRequest(entry, request);
      const span = tracer.startSpan(name, { kind: SpanKind.SERVER, attributes }, parent);
      const outgoing = {};
      propagator.inject(trace.setSpan(parent, span), outgoing, defaultTextMapSetter);
      return {
        outgoing,
        end(status, failure) {
          const outcome = describeOutcome(status, failure);
          span.setAttributes(outcome);
          // No description: an error's message may quote arguments or results.
          if (outcome["error.type"]) span.setStatus({ code: SpanStatusCode.ERROR });
          span.end();
        },
      };
    },
    // A collector that is down is no reason to fail a shutdown.
    close: () => provider.shutdown().catch(() => {}),
  };
}
