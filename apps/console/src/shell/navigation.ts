import {
  Activity,
  AppWindow,
  BookOpen,
  Bot,
  CalendarClock,
  FlaskConical,
  KeyRound,
  Layers,
  LockKeyhole,
  type LucideIcon,
  MessagesSquare,
  Plug,
  Scale,
  ScrollText,
  Server,
  ShieldCheck,
  Toolbox,
  UserCheck,
  Users,
  Wrench,
} from "lucide-react";
import type { OperationName } from "../api";
import { can } from "../queries";

export interface Section {
  /** The first step of its pages' addresses. */
  path: string;
  title: string;
  icon: LucideIcon;
  /** The section is listed for a key that may run any of these operations. */
  needs: OperationName[];
}

/** A group's pages are in `pages/GROUP`, whose `routes.ts` is loaded when one of them is first opened. */
export const NAVIGATION = {
  Operate: [
    { path: "overview", title: "Overview", icon: Activity, needs: ["status", "audit.telemetry"] },
    { path: "approvals", title: "Approvals", icon: ShieldCheck, needs: ["approvals.list"] },
    { path: "rules", title: "Rules", icon: Scale, needs: ["rules.list"] },
    { path: "audit", title: "Audit", icon: ScrollText, needs: ["audit.events"] },
  ],
  Catalogue: [
    { path: "servers", title: "Servers", icon: Server, needs: ["servers.list"] },
    { path: "tools", title: "Tools", icon: Wrench, needs: ["tools.list"] },
    { path: "toolkits", title: "Toolkits", icon: Toolbox, needs: ["toolkits.list"] },
    { path: "virtual-servers", title: "Virtual servers", icon: Layers, needs: ["virtual-servers.list"] },
  ],
  Access: [
    { path: "keys", title: "Keys", icon: KeyRound, needs: ["keys.list"] },
    { path: "groups", title: "Groups", icon: Users, needs: ["groups.list"] },
    { path: "why", title: "Check access", icon: UserCheck, needs: ["why"] },
    { path: "clients", title: "Clients", icon: AppWindow, needs: ["authorizations.list"] },
    { path: "credentials", title: "Credentials", icon: LockKeyhole, needs: ["credentials.list"] },
    { path: "connections", title: "Connections", icon: Plug, needs: ["connections.list"] },
  ],
  Agents: [
    { path: "agents", title: "Agents", icon: Bot, needs: ["agents.list", "chat"] },
    { path: "conversations", title: "Conversations", icon: MessagesSquare, needs: ["sessions.list"] },
    { path: "schedules", title: "Schedules", icon: CalendarClock, needs: ["schedules.list"] },
    { path: "skills", title: "Skills", icon: BookOpen, needs: ["skills.list"] },
    { path: "evals", title: "Evals", icon: FlaskConical, needs: ["eval.list"] },
  ],
} satisfies Record<string, Section[]>;

export type Group = keyof typeof NAVIGATION;

export const isOffered = ({ needs }: Section): boolean => needs.some(can);

const SECTIONS = Object.entries<Section[]>(NAVIGATION).flatMap(([group, sections]) =>
  sections.map((section) => ({ ...section, group: group as Group })),
);

/** The section that a path is in. The root is the first section that the key is offered. */
export function sectionAt(path: string): (Section & { group: Group }) | undefined {
  const [, first] = path.split("/");
  return SECTIONS.find((section) => (first ? section.path === first : isOffered(section)));
}
