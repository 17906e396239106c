import { QueryClientProvider } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { sendProofWithFetch } from "./proof";
import { client, useSession } from "./queries";
import { decodeStep, usePath } from "./route";
import { Shell } from "./shell/shell";
import { SignIn } from "./shell/sign-in";
import { Loaded } from "./ui/loaded";

function App(): ReactNode {
  const [, page, link] = usePath().split("/").map(decodeStep);
  const query = useSession();
  if (!query.data)
    return (
      <main className="alone">
        <Loaded query={query}>{() => null}</Loaded>
      </main>
    );
  return query.data.caller && page !== "link" ? (
    // Another tab may have signed in as someone else.
    <Shell key={query.data.caller.name} />
  ) : (
    <SignIn oidc={query.data.oidc} link={page === "link" ? link : undefined} />
  );
}

sendProofWithFetch();
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={client}>
    <App />
  </QueryClientProvider>,
);
