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
  server: "servers",
  tool: "tools",
  schedule: "schedules",
};

function Item({ kind, name, through }: Dependent): ReactNode {
  const section = SECTIONS[kind];
  return (
    <li>
      <span className="badge">{kind.replace("-", " ")}</span>{" "}
      {section ? <a href={href(section, name)}>{name}</a> : name} <small>{through.replace(/^\w+/, words)}</small>
    </li>
  );
}

interface DependentsProps extends InputOf<"dependents"> {
  /** It is being renamed, so nothing is shown unless something refers to it. */
  renaming?: boolean;
}

/** Lists what refers to a thing that is about to be deleted or renamed. */
export function Dependents({ renaming, ...thing }: DependentsProps): ReactNode {
  const query = useRead("dependents", thing, { every: 2000 });
  if (!can("dependents")) return <p className="muted">Only an administrator can see what depends on it.</p>;
  return (
    <Loaded query={query}>
      {({ dependents: { length }, dependents }) =>
        length === 0 ? (
          !renaming && <p className="muted">Nothing else depends on it.</p>
        ) : (
          <Notice
            tone="warn"
            title={`${length === 1 ? "1 thing depends" : `${count(length)} things depend`} on ${renaming ? "its present name" : "it"}`}
          >
            <ul className="dependents">
              {dependents.slice(0, MAX_LISTED).map((each) => (
                <Item key={`${each.kind} ${each.name} ${each.through}`} {...each} />
              ))}
              {length > MAX_LISTED && <li>and {count(length - MAX_LISTED)} more</li>}
            </ul>
          </Notice>
        )
      }
    </Loaded>
  );
}
