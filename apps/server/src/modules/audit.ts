import { AUDIT_SCHEMA, AuditLog, auditLimits, openTracer, tracesSchema } from "@postern/audit";
import { defineModule } from "../module.js";
import { storageModule } from "./storage.js";

/** The audit log, and the export of traces. */
export const auditModule = defineModule({
  needs: [storageModule],
  config: { traces: tracesSchema.optional() },
  limits: auditLimits,
  schemas: [AUDIT_SCHEMA],
  async open({ store, config, limits, logger, live, events, onClose }) {
    const audit = await AuditLog.open({ store, limits, logger });
    onClose(() => audit.close());
    const { traces } = config();
    const tracer = live && traces ? await openTracer(traces, logger) : undefined;
    onClose(() => tracer?.close());

    events.on("start", () => void audit.summarise());
    events.on("doctor", async () => {
      const fault = !(await audit.isWritable()) && "It can't be written, so calls are refused.";
      return [{ name: "audit log", severity: "error", faults: [fault], ok: "No write is failing." }];
    });
    return { audit, tracer };
  },
});
