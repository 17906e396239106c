import {
  decodeHeaderValue,
  hasHeaderForm,
  type MirroredParam,
  MODERN_VERSION,
  mirroredValue,
  NAME_FIELDS,
  RpcCode,
} from "@postern/mcp-wire";
import type { Exchange } from "../http/exchange.js";
import type { RpcResponse } from "../http/response-writer.js";
import { protocolError, type RpcRequest } from "../responses.js";

function agrees(header: string | undefined, value: unknown): boolean {
  if (!hasHeaderForm(value)) return header === undefined;
  const decoded = header === undefined ? undefined : decodeHeaderValue(header);
  if (typeof value === "number") return /^-?\d+(?:\.\d+)?$/.test(decoded ?? "") && Number(decoded) === value;
  return decoded === String(value);
}

function mismatch({ id }: RpcRequest, name: string, header: string | undefined): RpcResponse {
  const fault = header === undefined ? "is required, and absent" : "does not match the body";
  return protocolError(400, RpcCode.HeaderMismatch, `Bad Request: the header ${name} ${fault}.`, id);
}

/** Checks what the SDK's classifier does not: a 2026 request's version, and that its headers mirror its body. */
export function checkHeaders(
  exchange: Exchange,
  request: RpcRequest,
  version: string | undefined,
  mirroredOf: (tool: string) => readonly MirroredParam[],
): RpcResponse | undefined {
  const { id, method, params } = request;
  if (version !== MODERN_VERSION) {
    const data = { supported: [MODERN_VERSION], requested: version ?? "unknown" };
    return protocolError(400, RpcCode.UnsupportedVersion, `Unsupported protocol version: ${data.requested}`, id, data);
  }
  if (id === "null") return undefined;
  for (const name of ["mcp-protocol-version", "mcp-method"]) {
    if (exchange.header(name) === undefined) return mismatch(request, name, undefined);
  }
  const name = Object.hasOwn(NAME_FIELDS, method) ? params.get(NAME_FIELDS[method] as string)?.value : undefined;
  if (typeof name !== "string") return undefined;
  if (!agrees(exchange.header("mcp-name"), name)) return mismatch(request, "mcp-name", exchange.header("mcp-name"));
  for (const param of method === "tools/call" ? mirroredOf(name) : []) {
    const [header, value] = [exchange.header(param.header), mirroredValue(params.get("arguments"), param)];
    if (value !== undefined && value !== null && !agrees(header, value)) return mismatch(request, param.header, header);
  }
  return undefined;
}
