import { execFile } from "node:child_process";
import { promisify } from "node:util";

const OLDEST_MAJOR = 22;
const NEED = `The conformance suite needs Node ${OLDEST_MAJOR} or later`;

function isNewEnough(version: string): boolean {
  return Number(/^v(\d+)\./.exec(version)?.[1]) >= OLDEST_MAJOR;
}

/** The Node that runs the suite. Postern and the fixture stay on the one that runs this. */
export async function findSuiteNode(): Promise<string> {
  if (isNewEnough(process.version)) return process.execPath;

  const named = process.env.CONFORMANCE_NODE;
  if (!named) throw new Error(`${NEED}, and this is ${process.version}. Set CONFORMANCE_NODE to the path of one.`);

  const version = await promisify(execFile)(named, ["--version"], { timeout: 10_000 }).then(
    ({ stdout }) => stdout.trim(),
    (error: NodeJS.ErrnoException) => `not a program that runs (${error.code})`,
  );
  if (!isNewEnough(version)) throw new Error(`${NEED}, and CONFORMANCE_NODE, ${named}, is ${version}.`);
  return named;
}
