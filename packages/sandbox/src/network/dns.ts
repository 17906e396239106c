import { bigEndian, bytesOf } from "./netlink.js";

const HEADER_BYTES = 12;
const [TYPE_A, CLASS_IN, NO_SUCH_NAME, TTL_SECONDS] = [1, 1, 3, 60];
/** A response that is authoritative, from a server that offers recursion. */
const RESPONSE = 0x8480;
const RECURSION_DESIRED = 0x100;
const NAME_OF_THE_QUESTION = 0xc00c;

/**
 * Answers a DNS query (RFC 1035) from `addressOf` alone, so that no query leaves the sandbox. A name that has an address
 * has no record of another type. A malformed query gets no answer.
 */
export function answerQuery(
  query: Buffer,
  addressOf: (name: string, wantsAddress: boolean) => string | undefined,
): Buffer | undefined {
  const labels: string[] = [];
  let at = HEADER_BYTES;
  for (let length = query[at]; length && length < 64 && at < 256; length = query[at]) {
    labels.push(query.toString("latin1", at + 1, at + 1 + length));
    at += length + 1;
  }
  if (query[at] !== 0 || query.length < at + 5) return undefined;
  const wantsAddress = query.readUInt16BE(at + 1) === TYPE_A;
  const address = addressOf(labels.join("."), wantsAddress);
  const words = (...values: number[]): Buffer[] => values.map((value) => bigEndian(value, 2));
  const record =
    address && wantsAddress
      ? [...words(NAME_OF_THE_QUESTION, TYPE_A, CLASS_IN, 0, TTL_SECONDS, 4), bytesOf(address)]
      : [];
  const flags = RESPONSE | (query.readUInt16BE(2) & RECURSION_DESIRED) | (address ? 0 : NO_SUCH_NAME);
  const header = words(query.readUInt16BE(0), flags, 1, record.length > 0 ? 1 : 0, 0, 0);
  return Buffer.concat([...header, query.subarray(HEADER_BYTES, at + 5), ...record]);
}
