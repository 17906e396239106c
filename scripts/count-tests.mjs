// Sums vitest's JSON reports into one closing line. A step that failed outside any test counts as one failure,
// and so does each test that was skipped.
import { existsSync, readFileSync } from "node:fs";

const [status, ...files] = process.argv.slice(2);
const reports = files.filter(existsSync).map((file) => JSON.parse(readFileSync(file, "utf8")));
const sum = (field) => reports.reduce((total, report) => total + report[field], 0);
const skipped = sum("numPendingTests") + sum("numTodoTests");
const failed = sum("numFailedTests") + skipped || (status === "0" && reports.length === files.length ? 0 : 1);

if (skipped > 0) console.log(`${skipped} tests were skipped, and count as failed.`);
console.log(`${sum("numPassedTests")} passed, ${failed} failed`);
process.exit(failed > 0 ? 1 : 0);
