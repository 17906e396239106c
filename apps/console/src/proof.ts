// A browser sends a host's cookies to all its ports, but keeps each port's storage apart. So the console's session is
// bound to a random proof in storage, without which its cookie is of no use to another server on the same host.

const NAME = "postern-proof";

export function proof(): string {
  const kept = localStorage.getItem(NAME);
  if (kept) return kept;
  const made = crypto.getRandomValues(new Uint32Array(6)).join("-");
  localStorage.setItem(NAME, made);
  return made;
}

/** Has every `fetch` in the page, a user's own script's too, bring the proof to this origin. */
export function sendProofWithFetch(): void {
  const plain = window.fetch;
  window.fetch = async (input, init) => {
    const request = new Request(input, init);
    if (new URL(request.url).origin === location.origin) request.headers.set(NAME, proof());
    return plain(request);
  };
}
