import { SunMoon } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { session } from "../api";
import { count } from "../format";
import { caller, setSession } from "../queries";
import { href } from "../route";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { isOffered, NAVIGATION, type Section } from "./navigation";

function switchTheme(): void {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
}

interface SidebarProps {
  current: string | undefined;
  held: number;
  onPick?(): void;
}

export function Sidebar({ current, held, onPick }: SidebarProps): ReactNode {
  return (
    <nav className="side" aria-label="Pages">
      {Object.entries<Section[]>(NAVIGATION).map(([group, sections]) => (
        <Fragment key={group}>
          {sections.some(isOffered) && <h2>{group}</h2>}
          {sections.filter(isOffered).map(({ path, title, icon: Icon }) => (
            <a key={path} href={href(path)} aria-current={path === current ? "page" : undefined} onClick={onPick}>
              <Icon />
              {title}
              {path === "approvals" && held > 0 && <Badge tone="warn">{count(held)}</Badge>}
            </a>
          ))}
        </Fragment>
      ))}
      <footer>
        <span title="Who is signed in">{caller()?.name}</span>
        <Button kind="quiet" icon={SunMoon} label="Theme" onClick={switchTheme} />
        <Button kind="quiet" onClick={async () => setSession(await session("DELETE"))}>
          Sign out
        </Button>
      </footer>
    </nav>
  );
}
