import type { ComponentType, ReactNode } from "react";
import { Route, Router, Switch } from "wouter";
import { decodeStep, navigate } from "../route";
import { Page } from "../ui/page";

/** Pages by their path. A page gets the path's parameters as its props. */
// biome-ignore lint/suspicious/noExplicitAny: each page has props of its own
type Pages = Record<string, ComponentType<any>>;

export const NotFound = (): ReactNode => <Page title="Not found" about="There is no such page." />;

/** Makes the component that shows whichever of a group's pages is at `path`. */
export function routes(pages: Pages): ComponentType<{ path: string }> {
  const decoded = (params: object): object =>
    Object.fromEntries(Object.entries(params).map(([name, step]) => [name, step && decodeStep(step)]));
  return ({ path }) => (
    // wouter decodes a path only in part, so it is given one that decodes to the original.
    <Router hook={() => [path.replaceAll("%", "%25"), navigate]}>
      <Switch>
        {Object.entries(pages).map(([pattern, Shown]) => (
          <Route key={pattern} path={pattern}>
            {(params) => <Shown {...decoded(params)} />}
          </Route>
        ))}
        <Route component={NotFound} />
      </Switch>
    </Router>
  );
}
