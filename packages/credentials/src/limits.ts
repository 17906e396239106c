import type { Limits as CoreLimits } from "@postern/core";

/** It declares none of its own, and follows these of other packages. */
export type Limits = CoreLimits & Record<"login_timeout" | "approval_wait", number>;
