import type { FieldSpecs } from "../../forms/field-specs";

/** How people sign in to a server, or to a toolkit's API. */
export const ACCOUNT_FIELDS = {
  credentials: {
    label: "Whose account it uses",
    help: "People connect their own accounts under Connections.",
    options: { shared: "One for everyone", "per-user": "Each person's own" },
    more: true,
  },
} satisfies FieldSpecs;
