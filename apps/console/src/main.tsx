import { QueryClientProvider, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { session } from "./api";
import { SignIn } from "./pages/sign-in";
import { sendProofWithFetch } from "./proof";
import { client } from "./queries";
import { useSteps } from "./route";
import { Shell } from "./shell";
import { Loaded } from "./ui/loaded";

function App(): ReactNode {
  const [page, link] = useSteps();
  const query = useQuery({ queryKey: ["session"], queryFn: () => session("GET") });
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
