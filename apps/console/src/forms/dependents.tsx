import type { ReactNode } from "react";
import type { InputOf, OutputOf } from "../api";
import { count, words } from "../format";
import { can, useRead } from "../queries";
import { href } from "../route";
import { Loaded } from "../ui/loaded";
import { Notice } from "../ui/notice";

type Dependent = OutputOf<"dependents">["dependents"][number];

const MAX_LISTED = 200;

/** The section in which each of a kind has a page, by its name. */
const SECTIONS: Partial<Record<Dependent["kind"], string>> = {
  key: "keys",
  group: "groups",
  server: "servers",
  tool: "tools",
  schedule: "schedules",
};

function Item({ kind, name, through }: Dependent): ReactNode {
  // An entry of the configuration, such as "auth.oidc.groups:staff", has no page.
  const section = !name.includes(":") && SECTIONS[kind];
  return (
    <li>
      <span className="badge">{kind.replace("-", " ")}</span>{" "}
      {section ? <a href={href(section, name)}>{name}</a> : name} <small>{through.replace(/^\w+/, words)}</small>
    </li>
  );
}

function List({ of }: { of: readonly Dependent[] }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it may scroll, which a keyboard must be able to do
    <ul className="dependents" tabIndex={0}>
      {of.slice(0, MAX_LISTED).map((each) => (
        <Item key={`${each.kind} ${each.name} ${each.through}`} {...each} />
      ))}
      {of.length > MAX_LISTED && <li>and {count(of.length - MAX_LISTED)} more</li>}
    </ul>
  );
}

interface DependentsProps extends InputOf<"dependents"> {
  /** It is being renamed, so nothing is shown unless something refers to it. */
  renaming?: boolean;
  /** A list for the thing's own page, and not a warning. */
  plain?: boolean;
}

/** Lists what refers to a thing that is about to be deleted or renamed. */
export function Dependents({ renaming, plain, ...thing }: DependentsProps): ReactNode {
  const query = useRead("dependents", thing);
  if (!can("dependents")) return <p className="muted">Only an administrator can see what depends on it.</p>;
  return (
    <Loaded query={query}>
      {({ dependents }) => {
        if (dependents.length === 0) return !renaming && <p className="muted">Nothing else depends on it.</p>;
        if (plain) return <List of={dependents} />;
        const subject = dependents.length === 1 ? "1 thing depends" : `${count(dependents.length)} things depend`;
        return (
          <Notice tone="warn" title={`${subject} on ${renaming ? "its present name" : "it"}`}>
            <List of={dependents} />
          </Notice>
        );
      }}
    </Loaded>
  );
}
