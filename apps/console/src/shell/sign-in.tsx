import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { session } from "../api";
import { proof } from "../proof";
import { setSession } from "../queries";
import { href } from "../route";
import { Notice } from "../ui/notice";
import { Card } from "../ui/page";

export function SignIn({ oidc, link }: { oidc: boolean; link: string | undefined }): ReactNode {
  const { mutate, error, isPending } = useMutation({
    mutationFn: (proof: { key: string } | { link: string }) => session("POST", proof),
    onSuccess(signedIn) {
      setSession(signedIn);
      if (link !== undefined) location.replace(href());
    },
  });
  useEffect(() => {
    document.title = "Sign in · Postern";
    if (link) mutate({ link });
  }, [link, mutate]);

  return (
    <main className="alone">
      <h1 className="brand">Sign in to Postern</h1>
      <Card>
        {oidc && (
          <button
            type="button"
            className="primary"
            onClick={() =>
              location.assign(
                `api/v1/session/oidc?${new URLSearchParams({ page: link ? "" : location.hash.slice(2), proof: proof() })}`,
              )
            }
          >
            Sign in with your organisation
          </button>
        )}
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            mutate({ key: String(new FormData(event.currentTarget).get("key")) });
          }}
        >
          <div className="field">
            <label htmlFor="key">Key</label>
            <input id="key" name="key" type="password" placeholder="pst_…" autoComplete="current-password" required />
          </div>
          {error && <Notice tone="bad">{error.message}</Notice>}
          <button type="submit" className={oidc ? undefined : "primary"} disabled={isPending}>
            Sign in
          </button>
        </form>
      </Card>
      <p className="muted">
        No key? On the gateway's host, <code>postern console</code> prints a link that signs you in.
      </p>
    </main>
  );
}
