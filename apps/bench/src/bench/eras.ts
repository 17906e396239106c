export const LEGACY = "2025-11-25";
export const MODERN = "2026-07-28";

export const ERAS = [LEGACY, MODERN] as const;

export type Era = (typeof ERAS)[number];

/** The `_meta` key that marks a request as one of the 2026 era. */
export const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
