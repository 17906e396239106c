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

/** Wraps the global `fetch`, so that every request to this origin carries the proof header, even from a user's script. */
export function sendProofWithFetch(): void {
  const plain = window.fetch;
  window.fetch = async (input, init) => {
    const request = new Request(input, init);
    if (new URL(request.url).origin === location.origin) request.headers.set(NAME, proof());
    return plain(request);
  };
}
