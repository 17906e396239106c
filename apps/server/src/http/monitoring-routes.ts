import { metric } from "@postern/audit";
import { hasScope, PosternError, VERSION } from "@postern/core";
import { Hono } from "hono";
import { headOf, type RequestAuthenticator } from "../auth/request-authenticator.js";
import type { Services } from "../services.js";

type Needs = Pick<Services, "store" | "audit" | "upstreams" | "approvals">;

const NO_STORE = { "cache-control": "no-store" };

function gauges({ upstreams, approvals, audit }: Needs): string {
  const servers = upstreams
    .list()
    .map(({ upstream }) => upstream)
    .filter(({ settings }) => settings.enabled !== false);
  const { user, system } = process.cpuUsage();
  return [
    metric("postern_build_info", "gauge", "The version that is running.", [[{ version: VERSION }, 1]]),
    metric(
      "postern_upstream_up",
      "gauge",
      "Whether an enabled upstream is connected, or is idle.",
      servers.map(({ id, status }) => [
        { server: id },
        Number(status.state === "connected" || status.state === "idle"),
      ]),
    ),
    metric("postern_emergency_stop", "gauge", "Whether the emergency stop is on.", [
      [{}, Number(approvals.stop.current !== undefined)],
    ]),
    metric("postern_audit_failing", "gauge", "Whether the last write to the audit log failed.", [
      [{}, Number(audit.failing)],
    ]),
    metric("process_resident_memory_bytes", "gauge", "Resident memory.", [[{}, process.memoryUsage.rss()]]),
    metric("process_cpu_seconds_total", "counter", "CPU time, user and system.", [[{}, (user + system) / 1e6]]),
  ].join("");
}

async function readiness({ store, audit }: Needs): Promise<string> {
  try {
    await store.catchUp();
  } catch {
    return "the database can't be reached";
  }
  return (await audit.isWritable()) ? "ready" : "the audit log can't be written";
}

/** The readiness route for load balancers, and the metrics route for Prometheus. */
export function createMonitoringRoutes(
  services: Needs,
  authenticator: RequestAuthenticator,
  isClosing: () => boolean,
): Hono {
  const app = new Hono();
  app.get("/api/v1/health/ready", async (context) => {
    const status = isClosing() ? "shutting down" : await readiness(services);
    return context.json({ status }, status === "ready" ? 200 : 503, NO_STORE);
  });
  app.get("/api/v1/metrics", async (context) => {
    const [principal] = await authenticator.admit(headOf(context.req.raw), "rest", async () => {});
    if (!hasScope(principal, "costs:read"))
      throw new PosternError(
        "forbidden",
        `Metrics need the scope "costs:read", which the key "${principal.name}" lacks.`,
      );
    const text = services.audit.metrics.text() + gauges(services);
    return context.body(text, 200, { ...NO_STORE, "content-type": "text/plain; version=0.0.4; charset=utf-8" });
  });
  return app;
}
