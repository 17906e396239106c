import { type BackendFields, isUrl } from "../tool-fields.js";
import type { Backend } from "./backend.js";
import { functionBackend } from "./function/function-backend.js";
import { httpBackend } from "./http/http-backend.js";

/** A stored tool's backend. Its `function_name` is either a URL or the name of a module. */
export function chooseBackend(fields: BackendFields): Backend {
  return isUrl(fields.function_name) ? httpBackend(fields) : functionBackend(fields);
}
