import { generateKeyPairSync, hash, type KeyObject, randomBytes, sign, X509Certificate } from "node:crypto";
import { isIP } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import { AsnConvert, OctetString } from "@peculiar/asn1-schema";
import * as x509 from "@peculiar/asn1-x509";

const DAY_MS = 86_400_000;
const AUTHORITY_DAYS = 3650;
/** Some clients refuse a server's certificate that lasts over 398 days. */
const SERVER_DAYS = 365;
/** A process chooses the names below a wildcard, so the cache is bounded. */
const MAX_CACHED = 256;
const COMMON_NAME = "2.5.4.3";
const ECDSA_WITH_SHA256 = "1.2.840.10045.4.3.2";

/** The names and addresses that a canonical host stands for. */
export const aliasesOf = (host: string): string[] => (host === "localhost" ? [host, "127.0.0.1", "::1"] : [host]);

interface Identity {
  name: x509.Name;
  privateKey: KeyObject;
  publicKey: Buffer;
  keyId: Buffer;
}

function newIdentity(label: string): Identity {
  const pair = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const publicKey = pair.publicKey.export({ type: "spki", format: "der" });
  const keyId = hash("sha256", publicKey, "buffer").subarray(0, 20);
  const value = new x509.AttributeValue({ utf8String: `${label} ${keyId.toString("hex", 0, 4)}` });
  const name = new x509.Name([
    new x509.RelativeDistinguishedName([new x509.AttributeTypeAndValue({ type: COMMON_NAME, value })]),
  ]);
  return { name, privateKey: pair.privateKey, publicKey, keyId };
}

function extension(extnID: string, value: object, critical = false): x509.Extension {
  return new x509.Extension({ extnID, critical, extnValue: new OctetString(AsnConvert.serialize(value)) });
}

/** Gives PEM. Python's strict checks require both key identifiers. */
function issue(subject: Identity, issuer: Identity, days: number, extensions: x509.Extension[]): string {
  const algorithm = new x509.AlgorithmIdentifier({ algorithm: ECDSA_WITH_SHA256 });
  const keyIdentifier = new x509.KeyIdentifier(issuer.keyId);
  const tbsCertificate = new x509.TBSCertificate({
    version: x509.Version.v3,
    // The first byte keeps the number positive, and its encoding minimal.
    serialNumber: Uint8Array.of(1, ...randomBytes(15)).buffer,
    signature: algorithm,
    issuer: issuer.name,
    subject: subject.name,
    validity: new x509.Validity({
      notBefore: new Date(Date.now() - DAY_MS),
      notAfter: new Date(Date.now() + days * DAY_MS),
    }),
    subjectPublicKeyInfo: AsnConvert.parse(subject.publicKey, x509.SubjectPublicKeyInfo),
    extensions: new x509.Extensions([
      ...extensions,
      extension(x509.id_ce_subjectKeyIdentifier, new x509.SubjectKeyIdentifier(subject.keyId)),
      extension(x509.id_ce_authorityKeyIdentifier, new x509.AuthorityKeyIdentifier({ keyIdentifier })),
    ]),
  });
  const signature = sign("sha256", Buffer.from(AsnConvert.serialize(tbsCertificate)), issuer.privateKey);
  const signatureValue = Uint8Array.from(signature).buffer;
  const certificate = new x509.Certificate({ tbsCertificate, signatureAlgorithm: algorithm, signatureValue });
  return new X509Certificate(Buffer.from(AsnConvert.serialize(certificate))).toString();
}

/** A certificate authority whose key exists only in this process's memory. */
export class CertificateAuthority {
  /** Its own certificate, as PEM. */
  readonly certificate: string;
  readonly #identity = newIdentity("Postern sandbox CA");
  readonly #server = newIdentity("Postern sandbox");
  readonly #contexts = new Map<string, { context: SecureContext; renewAt: number }>();

  constructor() {
    this.certificate = issue(this.#identity, this.#identity, AUTHORITY_DAYS, [
      extension(x509.id_ce_basicConstraints, new x509.BasicConstraints({ cA: true, pathLenConstraint: 0 }), true),
      extension(x509.id_ce_keyUsage, new x509.KeyUsage(x509.KeyUsageFlags.keyCertSign), true),
    ]);
  }

  /** A server's key and certificate for a canonical host, as PEM. */
  issueFor(host: string): { key: string; cert: string } {
    const names = aliasesOf(host).map(
      (name) => new x509.GeneralName(isIP(name) ? { iPAddress: name } : { dNSName: name }),
    );
    const cert = issue(this.#server, this.#identity, SERVER_DAYS, [
      extension(x509.id_ce_basicConstraints, new x509.BasicConstraints(), true),
      extension(x509.id_ce_keyUsage, new x509.KeyUsage(x509.KeyUsageFlags.digitalSignature), true),
      extension(x509.id_ce_extKeyUsage, new x509.ExtendedKeyUsage([x509.id_kp_serverAuth])),
      extension(x509.id_ce_subjectAltName, new x509.SubjectAlternativeName(names)),
    ]);
    return { key: this.#server.privateKey.export({ type: "pkcs8", format: "pem" }).toString(), cert };
  }

  /** The context with which to answer as a canonical host. */
  contextFor(host: string): SecureContext {
    const cached = this.#contexts.get(host);
    if (cached && Date.now() < cached.renewAt) return cached.context;
    if (this.#contexts.size >= MAX_CACHED) this.#contexts.clear();
    const context = createSecureContext(this.issueFor(host));
    this.#contexts.set(host, { context, renewAt: Date.now() + (SERVER_DAYS / 2) * DAY_MS });
    return context;
  }
}
