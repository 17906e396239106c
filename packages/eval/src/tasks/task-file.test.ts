import { expect, test } from "vitest";
import { readTasks } from "./task-file.js";

const history = [{ role: "user", content: "Hi" }];
const TASKS = [
  { prompt: 'Say "a, b";\nthen stop', category: "style", notes: "Zürich", history: [] },
  { prompt: "007", category: "general", notes: "", history },
];
const JSONL = `${JSON.stringify({ ...TASKS[0], history: null })}\n${JSON.stringify({ prompt: "007", history })}\n`;
const csv = (mark) =>
  [
    ["prompt", "category", "notes", "history"],
    ['"Say ""a, b"";\nthen stop"', "style", "Zürich", ""],
    ["007", "", "", '"[{""role"":""user"",""content"":""Hi""}]"'],
  ]
    .map((row) => `${row.join(mark)}\n`)
    .join("");

test.each(
  Object.entries({
    JSONL,
    "JSONL from Windows, with comments": `\ufeff# Tasks\n\n${JSONL}// End`.replaceAll("\n", "\r\n"),
    CSV: csv(","),
    "CSV with tabs": csv("\t"),
    "CSV from a spreadsheet": `\ufeffsep=;\n${csv(";")};;;\n`.replaceAll("\n", "\r\n"),
    "CSV as typed": csv(", ").replace("prompt", "Prompt ").replace("style", "Ｓtyle."),
  }),
)("%s is read", (_, file) => expect(readTasks(file)).toEqual(TASKS));

test.each([
  ["", "has no tasks"],
  ["prompt\n", "has no tasks"],
  ["My tasks\nprompt\na", /Line 1 .* header with the column "prompt"/],
  ['```\n{"prompt":"a"}\n```', /Line 1 .* neither a JSON object/],
  ['[{"prompt":"a"}]', /Line 1 .* on a line of its own/],
  ['{"prompt":"a"}\n{"prompt":"b",}', /Line 2 .* Invalid JSON/],
  ['{"prompt":"a","histroy":[]}', /Line 1 .* "histroy"/],
  ['{"prompt":"a","Prompt":"b"}', "the same name"],
  ['{"prompt":" "}', /Line 1 .*prompt/],
  ['{"prompt":"a","history":[{"role":"system","content":"b"}]}', /Line 1 .*role/],
  ["prompt\na\nb\na", /Line 4 .* repeats line 2/],
  ["prompt\nHello, world", /Line 2 .* in quotes/],
  ["prompt\n# a heading", /Line 2 .* a comment or a task/],
  ['prompt\n"open', "not valid CSV"],
  ["p\0r\0", "UTF-8"],
])("%j is refused with its cause", (file, cause) => expect(() => readTasks(file)).toThrow(cause));

test("a set has at most 10,000 tasks", () => {
  expect(() => readTasks(["prompt", ...Array(10_001).keys()].join("\n"))).toThrow("at most 10000");
});
