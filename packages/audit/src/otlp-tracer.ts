import {
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";
import { W3CTraceContextPropagator } from "@opentelemetry/core";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { resourceFromAttributes } from "@opentelemetry/resources";
import {
  BasicTracerProvider,
  BatchSpanProcessor,
  ParentBasedSampler,
  TraceIdRatioBasedSampler,
} from "@opentelemetry/sdk-trace-base";
import { type Tracer, VERSION } from "@postern/core";
import type { TracesConfig } from "./traces-config.js";

/** Registers nothing globally, so it leaves alone a host's own tracing, and another gateway's. */
export function otlpTracer({ endpoint, headers, sample_ratio }: TracesConfig): Tracer & { close(): Promise<void> } {
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ "service.name": "postern", "service.version": VERSION }),
    sampler: new ParentBasedSampler({ root: new TraceIdRatioBasedSampler(sample_ratio) }),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter({ url: endpoint, headers, timeoutMillis: 3000 }))],
  });
  const tracer = provider.getTracer("postern", VERSION);
  const propagator = new W3CTraceContextPropagator();
  return {
    start(entry, incoming) {
      const parent = propagator.extract(ROOT_CONTEXT, incoming, defaultTextMapGetter);
      // Only a tool's name is the catalogue's own. A URI is the caller's, and may hold anything.
      const name = entry.category === "tool_call" ? `tools/call ${entry.name}` : entry.category;
      const attributes = {
        "postern.server": entry.server,
        "postern.actor": entry.principal?.name,
        "postern.source": entry.via,
      };
      const span = tracer.startSpan(name, { kind: SpanKind.SERVER, attributes }, parent);
      const outgoing = {};
      propagator.inject(trace.setSpan(parent, span), outgoing, defaultTextMapSetter);
      return {
        outgoing,
        end(status) {
          span.setAttribute("postern.status", status);
          if (status === "error" || status === "unknown") span.setStatus({ code: SpanStatusCode.ERROR });
          span.end();
        },
      };
    },
    // A collector that is down is no reason to fail a shutdown.
    close: () => provider.shutdown().catch(() => {}),
  };
}
