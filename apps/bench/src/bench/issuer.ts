import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { LOOPBACK } from "../harness/processes.js";

const AUDIENCE = "postern-bench";

export interface Issuer {
  /** The `[auth.oidc]` tables that admit its token. */
  config: string;
  token: string;
}

/** Publishes a key on loopback for as long as this process runs, and signs one token that may call `tools`. */
export async function startIssuer(tools: string): Promise<Issuer> {
  const { publicKey, privateKey } = await generateKeyPair("RS256");
  const keys = [await exportJWK(publicKey)];
  // One document serves as both its metadata and its key set.
  const server = createServer((_, response) => response.end(JSON.stringify({ issuer: url, jwks_uri: url, keys })));
  await once(server.listen(0, LOOPBACK).unref(), "listening");
  const url: string = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  const token = await new SignJWT({ iss: url, aud: AUDIENCE, sub: "bench", groups: ["bench"] })
    .setProtectedHeader({ alg: "RS256" })
    .setExpirationTime("1d")
    .sign(privateKey);
  const config = `[auth.oidc]
issuer = "${url}"
audience = "${AUDIENCE}"
groups = [{ name = "bench", scopes = ["tools:call"], tools = ["${tools}"] }]
`;
  return { config, token };
}
