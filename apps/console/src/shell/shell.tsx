import { Menu } from "lucide-react";
import { type ComponentType, type ReactNode, useEffect, useRef, useState } from "react";
import { count } from "../format";
import { useComponent } from "../queries";
import { href, usePath } from "../route";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Skeleton } from "../ui/loaded";
import { Page, pageName } from "../ui/page";
import { SecretDialog } from "../ui/secret-dialog";
import { Boundary } from "./boundary";
import { useHeldCount } from "./held-count";
import { type Group, isOffered, sectionAt } from "./navigation";
import { NotFound } from "./routes";
import { Sidebar } from "./sidebar";
import { StopBanner, StopButton } from "./stop";
import { Toasts } from "./toasts";

const GROUPS: Record<Group, () => Promise<{ default: ComponentType<{ path: string }> }>> = {
  Operate: () => import("../pages/operate/routes"),
  Catalogue: () => import("../pages/catalogue/routes"),
  Access: () => import("../pages/access/routes"),
  Agents: () => import("../pages/agents/routes"),
};

function GroupPage({ group, path }: { group: Group; path: string }): ReactNode {
  const { data: Pages, error } = useComponent(group, GROUPS[group]);
  if (error) throw error;
  return Pages ? <Pages path={path} /> : <Skeleton />;
}

function Content({ path }: { path: string }): ReactNode {
  const section = sectionAt(path);
  if (!section && path !== "/") return <NotFound />;
  if (!section || !isOffered(section))
    return <Page title={section?.title ?? "No access"} about="This key's scopes don't reach this page." />;
  return <GroupPage group={section.group} path={path === "/" ? `/${section.path}` : path} />;
}

function DocumentTitle({ section, held }: { section: string | undefined; held: number }): ReactNode {
  const names = new Set([pageName.useValue(), section, "Postern"].filter(Boolean));
  const title = `${held ? `(${count(held)}) ` : ""}${[...names].join(" · ")}`;
  useEffect(() => {
    document.title = title;
  }, [title]);
  return null;
}

export function Shell(): ReactNode {
  const path = usePath();
  const section = sectionAt(path);
  const held = useHeldCount();
  const [isDrawerOpen, setDrawerOpen] = useState(false);
  const main = useRef<HTMLElement>(null);
  const shown = useRef(path);

  useEffect(() => {
    if (shown.current === path) return;
    shown.current = path;
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  }, [path]);

  return (
    <div className="shell">
      <DocumentTitle section={section?.title} held={held} />
      <header className="top">
        <button type="button" className="skip" onClick={() => main.current?.focus()}>
          Skip to content
        </button>
        <span className="menu">
          <Button kind="quiet" icon={Menu} label="Menu" onClick={() => setDrawerOpen(true)} />
        </span>
        <a className="brand" href={href()}>
          Postern
        </a>
        {held > 0 && (
          <a className="menu" href={href("approvals")}>
            <Badge tone="warn">{`${count(held)} held`}</Badge>
          </a>
        )}
        <StopButton />
      </header>
      <Sidebar current={section?.path} held={held} />
      {isDrawerOpen && (
        <Dialog title="Menu" shape="drawer" onClose={() => setDrawerOpen(false)}>
          <Sidebar current={section?.path} held={held} onPick={() => setDrawerOpen(false)} />
        </Dialog>
      )}
      <main ref={main} tabIndex={-1}>
        <StopBanner />
        <Boundary key={path}>
          <Content path={path} />
        </Boundary>
      </main>
      <SecretDialog />
      <Toasts />
    </div>
  );
}
