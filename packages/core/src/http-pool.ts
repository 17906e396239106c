export { poolFor } from "./network/pool.js";
