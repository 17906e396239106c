import { expect, test } from "vitest";
import { SearchIndex } from "./search-index.js";

const TOOLS = {
  mcp__github__create_issue: "Open a ticket in a repository",
  mcp__github__list_issues: "List the tickets of a repository, such as those that create_issue makes",
  sendHTTPRequest: "Call any address",
  weatherapi: "Conditions outside",
  menu: "What the café serves",
  it: "Helpdesk",
  tianqi: "查询城市的天气预报",
  youjian: "给GitHub用户发送电子邮件",
  qiti: "检测气体泄漏，每天一次",
};
const indexOf = (tools) => SearchIndex.build(Object.keys(tools), (name) => ({ name, description: tools[name] }));

test.each([
  ["Please could you open a ticket for me?", "mcp__github__create_issue"],
  ["listing issues", "mcp__github__list_issues"],
  ["CREATE_ISSUE", "mcp__github__create_issue"],
  ["it", "it"],
  ["http", "sendHTTPRequest"],
  ["weather", "weatherapi"],
  ["condtions", "weatherapi"],
  ["cafe", "menu"],
  ["ｍｅｎｕ", "menu"],
  ["明天的天气", "tianqi"],
  ["发邮件", "youjian"],
  ["github用户", "youjian"],
  ["zzzz", undefined],
  ["?!", undefined],
])("%s finds %s first", async (query, first) => {
  expect((await indexOf(TOOLS)).search(query, 5)[0]).toBe(first);
});

test("a word counts for more in a name than in a description", async () => {
  const index = await indexOf({ alpha_store: "Keeps backup files", alpha_backup: "Keeps store files" });
  expect(index.search("backup", 5)).toEqual(["alpha_backup", "alpha_store"]);
});

test("the limit counts only what is allowed, and ties keep the catalogue's order", async () => {
  const index = await indexOf(
    Object.fromEntries(Array.from({ length: 500 }, (_, at) => [`t${at + 100}`, "Sends mail"])),
  );
  expect(index.search("mail", 3, (name) => name.endsWith("99"))).toEqual(["t199", "t299", "t399"]);
  expect(index.search("t100", 3, (name) => name !== "t100")).not.toContain("t100");
});
