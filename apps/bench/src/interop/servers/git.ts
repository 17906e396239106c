import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { RealServer } from "../real-server.js";

const DATE = "2026-01-01T00:00:00Z";

export const git: RealServer = {
  name: "git",
  package: "@cyanheads/git-mcp-server",
  version: "2.15.3",
  script: "dist/index.js",
  setUp({ folder, home }) {
    const config = join(home, ".gitconfig");
    writeFileSync(config, "[user]\nname = Interop\nemail = interop@example.com\n");
    const quiet = { OTEL_ENABLED: "false", LOGS_DIR: join(home, "logs"), GIT_SIGN_COMMITS: "false" };
    // Fixed dates give both runs the same hashes.
    return {
      env: { ...quiet, GIT_BASE_DIR: folder, GIT_AUTHOR_DATE: DATE, GIT_COMMITTER_DATE: DATE },
      strict: { read: [config], write: [folder], env: { GIT_CONFIG_GLOBAL: config, LOGS_DIR: "/tmp/logs" } },
    };
  },
  async work(session, { folder }) {
    await session.call("git_init", { path: folder, initialBranch: "main" }, /main/);
    // Later calls name no path: the server remembers this one.
    await session.call("git_set_working_dir", { path: folder }, /work/);
    writeFileSync(join(folder, "notes.md"), "one\n");
    await session.call("git_add", { paths: ["notes.md"] }, /notes\.md/);
    await session.call("git_commit", { message: "Add notes" }, /Add notes/);
    await session.call("git_checkout", { target: "draft", createBranch: true }, /draft/);
    writeFileSync(join(folder, "notes.md"), "one\ntwo\n");
    await session.call("git_status", {}, /notes\.md/);
    await session.call("git_diff", {}, /\+two/);
    await session.call("git_commit", { message: "Add a line", filesToStage: ["notes.md"] }, /Add a line/);
    await session.call("git_checkout", { target: "main" }, /main/);
    await session.call("git_merge", { branch: "draft" }, /Fast-forward/);
    await session.call("git_log", {}, /Add a line.*Add notes/);
    await session.callInVain("git_checkout", { target: "nowhere" }, /nowhere/);
    await session.list("resources", /working-directory/);
    await session.read("git://working-directory", /work/);
    await session.list("prompts", /git_wrapup/);
    await session.prompt("git_wrapup", {}, /commit/);
  },
};
