const formEncoded = (text: string): string => new URLSearchParams({ "": text }).toString().slice(1);

/** An OAuth client's `Authorization` at a token endpoint. Unlike in plain Basic, each part is form-encoded first. */
export function clientAuthorization(clientId: string, clientSecret: string): string {
  return `Basic ${btoa(`${formEncoded(clientId)}:${formEncoded(clientSecret)}`)}`;
}
