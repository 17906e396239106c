import type { RealServer } from "../real-server.js";
import type { Session } from "../session.js";

function think(session: Session, thoughtNumber: number, more: object = {}): Promise<string> {
  const thought = { thought: `Step ${thoughtNumber}`, thoughtNumber, totalThoughts: 4, nextThoughtNeeded: true };
  const expected = new RegExp(`"thoughtHistoryLength":${thoughtNumber}`);
  return session.call("sequentialthinking", { ...thought, ...more }, expected);
}

export const sequentialThinking: RealServer = {
  name: "sequential-thinking",
  package: "@modelcontextprotocol/server-sequential-thinking",
  version: "2026.8.31",
  script: "dist/index.js",
  setUp: () => ({}),
  async work(session) {
    await think(session, 1);
    await think(session, 2, { isRevision: true, revisesThought: 1 });
    await think(session, 3, { branchFromThought: 2, branchId: "cheaper" });
    // The history is in the process's memory, so a second caller's begins at one.
    await think(await session.anotherCaller(), 1);
    await think(session, 4, { nextThoughtNeeded: false });
  },
};
