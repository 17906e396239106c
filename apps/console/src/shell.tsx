import { Fragment, type ReactNode, useEffect, useRef } from "react";
import { session } from "./api";
import { NAVIGATION, type Section } from "./navigation";
import { caller, can, setSession, useRead } from "./queries";
import { href, useSteps } from "./route";
import { Action } from "./ui/action";
import { Boundary } from "./ui/boundary";
import { FormButton } from "./ui/operation-form";
import { Badge, Notice, Page } from "./ui/parts";
import { Toasts, toast } from "./ui/toasts";

const offered = ({ needs }: Section): boolean => needs.some(can);

function switchTheme(): void {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
}

async function signOut(): Promise<void> {
  setSession(await session("DELETE"));
  sessionStorage.clear();
}

export function Shell(): ReactNode {
  const steps = useSteps();
  const [path, id, more] = steps;
  const sections = Object.values(NAVIGATION).flat();
  const section = path ? sections.find((each) => each.path === path) : sections.find(offered);
  const stopped = useRead("status", {}, { every: 5000 }).data?.emergency_stop;
  const waiting = useRead("approvals.list", {}, { every: 2000 }).data?.approvals.length;
  const main = useRef<HTMLElement>(null);
  const place = steps.join("/");

  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ""}${section?.title ?? "Not found"} · Postern`;
  }, [section, waiting]);
  useEffect(() => {
    if (!place) return;
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  }, [place]);

  return (
    <div className="shell">
      <header className="top">
        <a className="brand" href={href()}>
          Postern
        </a>
        <button type="button" onClick={switchTheme}>
          Theme
        </button>
        {stopped ? (
          <Action operation="resume" input={{}} kind="primary" confirm="Let calls, turns and schedules run again?">
            Resume
          </Action>
        ) : (
          <FormButton operation="panic" kind="danger" submit="Stop everything">
            Emergency stop
          </FormButton>
        )}
      </header>
      <nav className="side" aria-label="Pages">
        {Object.entries(NAVIGATION).map(([group, members]) => (
          <Fragment key={group}>
            {members.some(offered) && <h2>{group}</h2>}
            {members.filter(offered).map((each) => (
              <a key={each.path} href={href(each.path)} aria-current={each === section ? "page" : undefined}>
                {each.title}
                {each.path === "approvals" && waiting ? <Badge tone="warn">{String(waiting)}</Badge> : null}
              </a>
            ))}
          </Fragment>
        ))}
        <footer>
          <small>{caller()?.name}</small>
          <button
            type="button"
            className="link"
            onClick={() => signOut().catch((error) => toast(error.message, "bad"))}
          >
            Sign out
          </button>
        </footer>
      </nav>
      <main ref={main} tabIndex={-1}>
        {stopped && <Notice tone="bad">The emergency stop is on. No call, turn or schedule will run.</Notice>}
        <Boundary key={place}>
          {section && offered(section) ? (
            section.show(id, more)
          ) : (
            <Page
              title={section?.title ?? "Not found"}
              about={section || !path ? "This key's scopes don't reach this page." : "There is no such page."}
            />
          )}
        </Boundary>
      </main>
      <Toasts />
    </div>
  );
}
