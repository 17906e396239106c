import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import { join } from "node:path";
import { tempFolder } from "./folders.js";

/** A key and a self-signed certificate for these names and addresses. `file` is the certificate's path. */
export function selfSigned(...names: string[]): { key: string; cert: string; file: string } {
  const folder = tempFolder();
  const [keyFile, file] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=stand-in".split(" ");
  const alternatives = `subjectAltName=${names.map((name) => `${isIP(name) ? "IP" : "DNS"}:${name}`).join()}`;
  execFileSync("openssl", [...request, "-addext", alternatives, "-keyout", keyFile, "-out", file], { stdio: "ignore" });
  return { key: readFileSync(keyFile, "utf8"), cert: readFileSync(file, "utf8"), file };
}
