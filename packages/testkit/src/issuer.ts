import { generateKeyPairSync, randomUUID } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { SignJWT } from "jose";
import Provider, { type AdapterFactory } from "oidc-provider";
import type { Json, JsonObject } from "./json.js";
import { serveForTest } from "./loopback.js";

const SCOPES = ["read", "write", "admin"];
const LIFETIMES = ["AccessToken", "Grant", "IdToken", "Interaction", "RefreshToken", "Session"];
const SIGN_IN_FORM = `<!doctype html><title>Issuer</title>
<form method="post"><label>Person <input name="person"></label><button>Continue</button></form>`;

function newKey() {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const kid = randomUUID();
  return { privateKey, kid, jwk: { ...privateKey.export({ format: "jwk" }), kid, alg: "ES256" } };
}

/** oidc-provider's own storage is shared by every issuer in the process. */
function adapterOver(records: Map<string, JsonObject>): AdapterFactory {
  return (model) => ({
    upsert: async (id, payload) => void records.set(`${model} ${id}`, payload),
    find: async (id) => records.get(`${model} ${id}`),
    findByUid: async (uid) => [...records.values()].find((record) => record.kind === model && record.uid === uid),
    findByUserCode: async () => undefined,
    consume: async (id) => void Object.assign(records.get(`${model} ${id}`) ?? {}, { consumed: Date.now() }),
    destroy: async (id) => void records.delete(`${model} ${id}`),
    async revokeByGrantId(grantId) {
      for (const [key, record] of records) if (record.grantId === grantId) records.delete(key);
    },
  });
}

/** Whoever is named in the form is signed in, and consents to all that was asked. */
async function interact(provider: Provider, request: IncomingMessage, response: ServerResponse) {
  if (request.method === "GET") return response.writeHead(200, { "content-type": "text/html" }).end(SIGN_IN_FORM);
  const accountId = new URLSearchParams(await text(request)).get("person") ?? "";
  const { client_id, scope, resource }: JsonObject = (await provider.interactionDetails(request, response)).params;
  const grant = new provider.Grant({ accountId, clientId: client_id });
  if (scope) grant.addOIDCScope(scope);
  if (scope && resource) grant.addResourceScope(resource, scope);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}

/**
 * A real authorization server on loopback, closed when the test ends. It registers any client, gives JWTs for any
 * resource and refresh tokens that work once, and puts `people[name]` among a person's claims. Its sign-in page has
 * one field, "Person". `metadata` is laid over its discovery document.
 */
export async function startIssuer({
  people = {},
  metadata = {},
}: {
  people?: Record<string, JsonObject>;
  metadata?: JsonObject;
} = {}) {
  const records = new Map<string, JsonObject>();
  let key = newKey();
  const published = [key.jwk];
  const server = createServer((request, response) => {
    if (issuer.down) return void response.writeHead(503).end();
    if (!request.url?.startsWith("/interaction/")) return void current.handle(request, response);
    interact(current.provider, request, response).catch((error) => response.writeHead(400).end(String(error)));
  });
  const url = await serveForTest(server);
  const exchanges: { path: string; params: JsonObject; body: Json }[] = [];

  const issuer = {
    url,
    people,
    metadata,
    /** Set this, and it answers 503. */
    down: false,
    /** How long the next access tokens last. */
    lifetimeSeconds: 600,
    /** What it has answered, as `{ path, params, body }`. */
    exchanges,
    /** Its answers at the token endpoint, to one type of grant. */
    grants: (type: string): typeof exchanges =>
      issuer.exchanges.filter(({ path, params }) => path === "/token" && params.grant_type === type),
    /** Registers a client by hand. Without a `client_secret` it is a public one. */
    addClient(client: JsonObject) {
      records.set(`Client ${client.client_id}`, {
        grant_types: ["authorization_code", "refresh_token"],
        token_endpoint_auth_method: client.client_secret ? "client_secret_basic" : "none",
        ...client,
      });
    },
    /** Loses all records of a kind, such as "Client" or "RefreshToken". */
    forget(model: string) {
      for (const key of records.keys()) if (key.startsWith(`${model} `)) records.delete(key);
    },
    /** A token under its current key, without the trip through a browser. */
    sign: (claims: JsonObject) =>
      new SignJWT({ iss: url, exp: Math.floor(Date.now() / 1000) + 600, ...people[claims.sub], ...claims })
        .setProtectedHeader({ alg: "ES256", kid: key.kid })
        .sign(key.privateKey),
    /** Signs with a new key from now on, and goes on publishing the old ones. */
    rotate() {
      key = newKey();
      published.unshift(key.jwk);
      current = open();
    },
  };

  function open() {
    const provider = new Provider(url, {
      adapter: adapterOver(records),
      jwks: { keys: [...published] },
      cookies: { keys: ["test"] },
      scopes: ["openid", "offline_access", ...SCOPES],
      claims: { openid: ["sub", "groups", "email", "email_verified"] },
      conformIdTokenClaims: false,
      clientDefaults: { id_token_signed_response_alg: "ES256" },
      ttl: { ...Object.fromEntries(LIFETIMES.map((kind) => [kind, 600])), AccessToken: () => issuer.lifetimeSeconds },
      findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
      extraTokenClaims: (_, token) => ("accountId" in token ? people[token.accountId] : undefined),
      rotateRefreshToken: true,
      renderError(context, out) {
        context.body = out;
      },
      features: {
        devInteractions: { enabled: false },
        registration: { enabled: true },
        revocation: { enabled: true },
        resourceIndicators: {
          getResourceServerInfo: (_, audience) => ({
            audience,
            scope: SCOPES.join(" "),
            accessTokenFormat: "jwt",
            jwt: { sign: { alg: "ES256", kid: key.kid } },
          }),
        },
      },
    });
    provider.use(async (context, next) => {
      await next();
      if (context.oidc?.route === "discovery") Object.assign(context.body, metadata);
      issuer.exchanges.push({ path: context.path, params: { ...context.oidc?.params }, body: context.body });
    });
    return { provider, handle: provider.callback() };
  }
  let current = open();
  return issuer;
}
