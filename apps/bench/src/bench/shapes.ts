// Large results and arguments, each about 1 MB of JSON, in the forms that real servers and clients send.
import { createHash } from "node:crypto";
import { API_TOKEN, buildLog } from "./fixture-tools.js";

const times = <Item>(length: number, make: (at: number) => Item): Item[] => Array.from({ length }, (_, at) => make(at));
const textResult = (text: string): { content: object[] } => ({ content: [{ type: "text", text }] });

/** One character in five or so needs an escape. */
const sourceCode = (): string =>
  times(21_000, (n) => `${"\t".repeat(n % 4)}if (row["k${n}"] === "a\\n") { use(${(n * 7919) % 1009}); }\n`).join("");

const rows = (count: number): object[] =>
  times(count, (id) => ({
    id,
    name: `Customer ${(id * 7919) % 10_007}`,
    email: `user${id}@example.com`,
    active: id % 3 === 0,
    balance: ((id * 104_729) % 1_000_003) / 100,
    tags: ["retail", "eu", "trial"].slice(id % 4),
    closed_at: id % 5 === 0 ? new Date(Date.UTC(2026, 0, 1) + id * 86_421).toISOString() : null,
  }));

const SENTENCES = [
  "東京の天気は晴れです。",
  "Привет, как дела? ",
  "Grüße aus Köln 🎉 ",
  "明天会下雨吗？\n",
  "مرحبا بالعالم ",
];

export const RESULTS = {
  log: () => textResult(buildLog()),
  escapes: () => textResult(sourceCode()),
  "json-text": () => textResult(JSON.stringify(rows(4600), null, 2)),
  rows() {
    const structuredContent = { rows: rows(3400) };
    return { ...textResult(JSON.stringify(structuredContent)), structuredContent };
  },
  base64() {
    const data = createHash("shake256", { outputLength: 750_000 }).digest("base64");
    return { content: [{ type: "image", mimeType: "image/png", data }] };
  },
  "non-ascii": () => textResult(times(36_500, (n) => SENTENCES[(n * n + (n >> 3)) % SENTENCES.length]).join("")),
  /** Has the credential that the upstream was given. */
  leak: () => textResult(buildLog().replace("suite 150 passed", `signed in with ${API_TOKEN}`)),
} satisfies Record<string, () => object>;

export const ARGUMENTS = {
  "file-arguments": () => ({ path: "src/generated.ts", content: sourceCode() }),
  "row-arguments": () => ({ path: "customers", rows: rows(7300) }),
} satisfies Record<string, () => object>;

export type ResultShape = keyof typeof RESULTS;
export type ArgumentShape = keyof typeof ARGUMENTS;
