import { hash, randomBytes } from "node:crypto";
import { Refusal } from "./rpc.js";

export interface Tokens {
  client_id: string;
  access_token: string;
  refresh_token: string;
}

async function postForm(url: string, form: Record<string, string>): Promise<string> {
  const response = await fetch(url, { method: "POST", body: new URLSearchParams(form) });
  const text = await response.text();
  if (!response.ok) throw new Refusal(response.status, text);
  return text;
}

async function requestTokens(url: string, grant: Record<string, string> & { client_id: string }): Promise<Tokens> {
  return { ...JSON.parse(await postForm(`${url}/oauth/token`, grant)), client_id: grant.client_id };
}

export function refresh(url: string, { client_id, refresh_token }: Tokens): Promise<Tokens> {
  return requestTokens(url, { grant_type: "refresh_token", client_id, refresh_token });
}

export async function signOut(url: string, { client_id, refresh_token }: Tokens): Promise<void> {
  await postForm(`${url}/oauth/revoke`, { client_id, token: refresh_token });
}

/** Goes through a whole login as the person who has `key`. */
export async function signIn(url: string, key: string): Promise<Tokens> {
  const [redirect_uri, code_verifier] = ["http://127.0.0.1/callback", randomBytes(32).toString("base64url")];
  const registration = JSON.stringify({ client_name: "Benchmark", redirect_uris: [redirect_uri] });
  const registered = await fetch(`${url}/oauth/register`, { method: "POST", body: registration });
  const { client_id } = (await registered.json()) as { client_id: string };
  const code_challenge = hash("sha256", code_verifier, "base64url");
  const query = new URLSearchParams({
    client_id,
    response_type: "code",
    code_challenge,
    code_challenge_method: "S256",
  });
  const first = await fetch(`${url}/oauth/authorize?${query}`);
  const headers = { cookie: first.headers.getSetCookie()[0]?.split(";")[0] ?? "" };
  const post = (to: string, form: string[][]): Promise<Response> =>
    fetch(to, { method: "POST", headers, body: new URLSearchParams(form as [string, string][]), redirect: "manual" });
  /** Sends a page's form with its hidden and ticked fields, and gives where that leads. */
  const submit = async (page: Response, ...field: string[]): Promise<string> => {
    const inputs = (await page.text()).matchAll(/name="(csrf|group|tool)" value="([^"]*)"/g);
    return (await post(page.url, [...[...inputs].map((match) => match.slice(1)), field])).headers.get("location") ?? "";
  };
  const consent = await fetch(await submit(first, "secret", key), { headers });
  const code = new URL(await submit(consent, "decision", "allow")).searchParams.get("code") ?? "";
  return requestTokens(url, { grant_type: "authorization_code", client_id, code, code_verifier });
}
