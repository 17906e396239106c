import type { PackageName } from "@postern/mcp-manager/operations";
import { npm } from "./npm.js";
import type { PackageManager } from "./package-manager.js";
import { uv } from "./uv.js";

export const PACKAGE_MANAGERS: Record<PackageName["type"], PackageManager> = { npm, pypi: uv };
