/** A value parsed from the wire. Tests reach into it freely, and their assertions check its shape. */
// biome-ignore lint/suspicious/noExplicitAny: the shape is what is under test
export type Json = any;

export type JsonObject = Record<string, Json>;
