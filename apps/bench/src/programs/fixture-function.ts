// The reading tool's work, as a toolkit's function.
export { searchAnswer as default } from "../bench/fixture-tools.js";
