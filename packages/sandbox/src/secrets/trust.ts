import { existsSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import type { LaunchSpec } from "@postern/mcp-manager/launchers";

/** Variables that name roots to trust beside a program's own. */
const ADDING = ["NODE_EXTRA_CA_CERTS", "DENO_CERT"];
/** Variables that name the only roots to trust. */
const REPLACING = [
  "SSL_CERT_FILE",
  "NIX_SSL_CERT_FILE",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "PIP_CERT",
  "AWS_CA_BUNDLE",
  "HTTPLIB2_CA_CERTS",
  "CARGO_HTTP_CAINFO",
  "NPM_CONFIG_CAFILE",
];
const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[\w\s+/=]+-----END CERTIFICATE-----/g;
const MAX_CONTEXTS = 16;

/** By their roots. Parsing those takes tens of milliseconds, and most processes have the same. */
export type VerifyingContexts = Map<string, SecureContext>;

/** Only the certificates: they are copied into the sandbox, and the file may also hold a private key. */
function certificatesIn(file: string): string[] {
  try {
    return statSync(file).isFile() ? (readFileSync(file, "latin1").match(CERTIFICATE) ?? []) : [];
  } catch {
    // The process could not have read it either.
    return [];
  }
}

/** The roots that one process would trust if Postern did not open its connections. */
export class Trust {
  /** For each variable. Those that name one file share one array. */
  readonly #roots = new Map<string, readonly string[]>();
  #context: SecureContext | undefined;

  constructor({ env, cwd = "." }: Pick<LaunchSpec, "env" | "cwd">) {
    const files = new Map<string, string[]>();
    const read = (file: string | undefined): string[] | undefined => {
      if (!file) return undefined;
      if (!files.has(file)) files.set(file, certificatesIn(resolve(cwd, file)));
      return files.get(file);
    };
    const none: string[] = [];
    const usual = read(env.SSL_CERT_FILE || SYSTEM_BUNDLES.find(existsSync)) ?? rootCertificates;
    for (const name of ADDING) this.#roots.set(name, read(env[name]) ?? none);
    for (const name of REPLACING) this.#roots.set(name, read(env[name] ?? env[name.toLowerCase()]) ?? usual);
  }

  /** Writes bundles of those roots and `authority`, and gives the variables that name them. */
  variablesWith(authority: string, addFile: (name: string, text: string) => string): Record<string, string> {
    const paths = new Map<readonly string[], string>();
    const pathOf = (roots: readonly string[]): string => {
      const path = paths.get(roots) ?? addFile(`roots-${paths.size + 1}.pem`, [...roots, authority].join("\n"));
      paths.set(roots, path);
      return path;
    };
    return Object.fromEntries([...this.#roots].map(([name, roots]) => [name, pathOf(roots)]));
  }

  /** Verifies real hosts: with Node's roots and the process's, but not with Postern's own authority. */
  contextIn(contexts: VerifyingContexts): SecureContext {
    if (this.#context) return this.#context;
    const ca = [...new Set([...rootCertificates, ...[...new Set(this.#roots.values())].flat()])];
    const key = ca.join("");
    this.#context = contexts.get(key) ?? createSecureContext({ ca });
    if (contexts.size >= MAX_CONTEXTS) contexts.clear();
    contexts.set(key, this.#context);
    return this.#context;
  }
}
