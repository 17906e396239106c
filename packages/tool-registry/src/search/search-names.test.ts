import { expect, test } from "vitest";
import { SearchIndex } from "./search-index.js";

const TOOLS = {
  mcp__git__git_show: "Shows a commit: the commit's message, and what the git commit changed",
  mcp__git__git_log: "Shows the git commit logs, commit by commit",
  mcp__git__git_diff: "Shows differences between git branches or commits, from commit to commit",
  mcp__git__git_diff_staged: "Shows what is waiting in the index, with as many lines of context as are asked for",
  mcp__git__git_commit: "Records the staged changes in the repository, under the given message, author and date",
  mcp__hub__list_commits: "Lists each git commit of a branch, newest commit first",
  mcp__lab__list_commits: "Gives the history of a project",
  gh_create_issue: "Opens a ticket in a repository, with a title, a body, labels, assignees and a milestone",
  gh_issue_template: "Create an issue template, from which to create an issue",
};
const index = await SearchIndex.build(Object.keys(TOOLS), (name) => ({ name, description: TOOLS[name] }));

test.each([
  ...["git commit", "Git-Commit", "gitCommit", "gitcommit", "git.git_commit", "mcp git git commit"].map((query) => [
    query,
    "mcp__git__git_commit",
  ]),
  ["commit to git", "mcp__git__git_commit"],
  ["run git commit", "mcp__git__git_commit"],
  ["mcp__postern__mcp__git__git_commit", "mcp__git__git_commit"],
  ["git diff", "mcp__git__git_diff"],
  ["git diff staged files", "mcp__git__git_diff_staged"],
  ["lab list commits", "mcp__lab__list_commits"],
  ["create issue", "gh_create_issue"],
])("a query that is or covers a name finds that tool first: %s", (query, first) => {
  expect(index.search(query, 3)[0]).toBe(first);
});
