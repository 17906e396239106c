import type { Limits as CoreLimits } from "@postern/core";

/** This package declares no limits, but reads two of other packages'. */
export type Limits = CoreLimits & Record<"login_timeout" | "approval_wait", number>;
