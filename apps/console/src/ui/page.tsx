import type { LucideIcon } from "lucide-react";
import { Fragment, type ReactNode, useEffect } from "react";
import { href, usePath } from "../route";
import { sectionAt } from "../shell/navigation";
import { createStore } from "../store";

/** The open page's part of the document's title. */
export const pageName = createStore("");

interface Framed {
  about?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

interface PageProps extends Framed {
  title: string;
  /** Shown beside the title. */
  badge?: ReactNode;
  /** Breadcrumbs between the section, which is added by itself, and this page: addresses by their label. */
  crumbs?: Record<string, string>;
}

export function Page({ title, badge, crumbs, about, actions, children }: PageProps): ReactNode {
  const path = usePath();
  const section = sectionAt(path);
  const isInside = section && path.split("/").length > 2 && title !== section.title;
  const trail = Object.entries({ ...(isInside && { [section.title]: href(section.path) }), ...crumbs });
  useEffect(() => {
    pageName.set(title);
    return () => pageName.set("");
  }, [title]);
  return (
    <>
      <div className="page-header">
        {trail.length > 0 && (
          <nav className="crumbs" aria-label="Breadcrumbs">
            {trail.map(([label, address]) => (
              <a key={address} href={address}>
                {label}
              </a>
            ))}
          </nav>
        )}
        <div className="heading">
          <div className="grow">
            <h1>
              {title} {badge}
            </h1>
            {about && <p className="muted">{about}</p>}
          </div>
          <div className="row">{actions}</div>
        </div>
      </div>
      {children}
    </>
  );
}

export function Card({ title, about, actions, children }: Framed & { title?: ReactNode }): ReactNode {
  return (
    <section className="card">
      {title && (
        <div className="heading">
          <div className="grow">
            <h2>{title}</h2>
            {about && <p className="muted">{about}</p>}
          </div>
          <div className="row">{actions}</div>
        </div>
      )}
      {children}
    </section>
  );
}

/** Says that there is nothing here, why, and what to do about it. */
export function Empty({
  icon: Icon,
  title,
  actions,
  children,
}: Omit<Framed, "about"> & { icon?: LucideIcon; title?: string }): ReactNode {
  return (
    <div className="empty">
      {Icon && <Icon />}
      {title && <strong>{title}</strong>}
      {children && <p>{children}</p>}
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

/** Labels and values. Empty values are left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(of).map(
        ([label, value]) =>
          (value || value === 0) && (
            <Fragment key={label}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}

/** Renders a list whose items have no id, keyed by index. */
export function keyed<Item>(items: readonly Item[], show: (item: Item) => ReactNode): ReactNode {
  return items.map((item, at) => <Fragment key={at}>{show(item)}</Fragment>);
}
