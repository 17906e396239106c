import { OPERATOR, PosternError } from "@postern/core";
import { providersIn } from "@postern/mcp-manager/launchers";
import type { DependentServices, Reference } from "@postern/scopes/operations";
import { defineModule } from "../../module.js";
import { agentsModule } from "../agents.js";
import { credentialsModule } from "../credentials.js";
import { registryModule } from "../registry.js";
import { skillsModule } from "../skills.js";
import { toolkitsModule } from "../toolkits.js";
import { upstreamsModule } from "../upstreams.js";
import { approvalsModule } from "./approvals.js";
import { keysModule } from "./keys.js";
import { oauthServerModule } from "./oauth-server.js";
import { signInModule } from "./sign-in.js";

type Values = readonly string[] | string | null | undefined;
type Settings = Record<string, [to: Reference["to"], values: Values]>;

const referencesOf = (kind: Reference["kind"], name: string, settings: Settings): Reference[] =>
  Object.entries(settings).map(([field, [to, values]]) => ({ kind, name, field, to, values: [values ?? []].flat() }));

const grantsIn = ({ tools, groups, agents }: Partial<Record<"tools" | "groups" | "agents", Values>>): Settings => ({
  tools: ["tool", tools],
  groups: ["group", groups],
  agents: ["agent", agents],
});

/** Gathers, from every feature, the settings that name other things. */
export const dependentsModule = defineModule({
  needs: [
    keysModule,
    signInModule,
    oauthServerModule,
    approvalsModule,
    registryModule,
    credentialsModule,
    toolkitsModule,
    skillsModule,
    agentsModule,
    upstreamsModule,
  ],
  open(context): DependentServices {
    const { keys, groups, invitations, oauthServer, approvals, registry, providers, accounts } = context;
    const { toolkits, virtualServers, skills, agents, upstreams, config } = context;

    const ofCallers = (): Reference[][] => [
      ...keys.unrevoked().map(({ row, own }) => referencesOf("key", row.name, grantsIn(own))),
      ...config()
        .keys.filter(({ name }) => !keys.unrevoked().some(({ row }) => row.name === name))
        .map((key) => referencesOf("key", key.name, grantsIn(key))),
      ...groups.list().map(({ name, access }) => referencesOf("group", name, grantsIn(access))),
      ...(config().auth.oidc?.groups ?? []).map((entry) =>
        referencesOf("group", `auth.oidc.groups:${entry.name}`, grantsIn(entry)),
      ),
      ...invitations.list().map(({ principal, own }) => referencesOf("person", principal.name, grantsIn(own))),
      ...oauthServer.authorizations.list().map(({ row, owner, choice }) =>
        referencesOf("client", `${row.client_name} of ${owner.name}`, {
          tools: ["tool", choice.tools],
          endpoint: ["virtual-server", /^\/servers\/([\w-]+)\//.exec(row.endpoint)?.[1]],
        }),
      ),
      ...approvals.rules
        .list()
        .map(({ id, caller, tools }) =>
          referencesOf("rule", id, { caller: ["caller", caller], tools: ["tool", tools] }),
        ),
    ];

    const ofTools = (): Reference[][] => [
      ...virtualServers.list().map(({ name, ...attached }) =>
        referencesOf("virtual-server", name, {
          tools: ["tool", attached.tools],
          servers: ["server", attached.servers],
          toolkits: ["toolkit", attached.toolkits.flatMap((id) => toolkits.find(id)?.slug ?? [])],
        }),
      ),
      ...toolkits.records().map(({ name, toolkit_id, credential_provider_name }) =>
        referencesOf("tool", name, {
          toolkit: ["toolkit", toolkits.find(toolkit_id)?.slug],
          credential: ["credential", credential_provider_name],
        }),
      ),
      ...Object.entries(config().functions).map(([name, settings]) =>
        referencesOf("function", name, { credential: ["credential", providersIn(settings)] }),
      ),
      ...upstreams
        .servers()
        .flatMap(({ id, settings }) => [
          referencesOf("server", id, { credential: ["credential", providersIn(settings)] }),
          ...Object.keys(settings.overrides ?? {}).map((tool) =>
            referencesOf("override", tool, { server: ["server", id] }),
          ),
        ]),
      ...accounts.list().map(({ target: { name }, user }) =>
        referencesOf("connection", user || "the shared login", {
          target: name.startsWith("@") ? ["toolkit", name.slice(1)] : ["server", name],
        }),
      ),
    ];

    const ofAgents = async (only: string | undefined): Promise<Reference[][]> => {
      const found = [
        ...config().channels.map(({ name, agent }) => referencesOf("channel", name, { agent: ["agent", agent] })),
        ...agents.schedules
          .list({})
          .filter(({ agent }) => agent === (only ?? agent))
          .map(({ name, agent, skill }) =>
            referencesOf("schedule", name, { agent: ["agent", agent], skill: ["skill", skill] }),
          ),
      ];
      for (const agent of config().agents) {
        found.push(
          referencesOf("agent", agent.name, { ...grantsIn(agent), supervisor: ["agent", agent.supervisor] }),
          ...(await skills.list(agent.name)).skills.map(({ name, requires_tools }) =>
            referencesOf("skill", `${agent.name}/${name}`, { requires_tools: ["tool", requires_tools] }),
          ),
        );
      }
      return found;
    };

    return {
      references: async (agent) => [...ofCallers(), ...ofTools(), ...(await ofAgents(agent))].flat(),
      async referent(kind, name) {
        const { allTools } = registry.catalogue;
        switch (kind) {
          case "server": {
            const { id, settings } = upstreams.get(name).upstream;
            const prefixes = [`mcp__${id}__`, ...(settings.prefix ? [settings.prefix] : [])];
            return { name: id, prefixes, tools: allTools.filter(({ server }) => server === id) };
          }
          case "toolkit": {
            const { id, slug } = toolkits.get(name);
            return { name: slug, prefixes: [`@${slug}/`], tools: allTools.filter(({ toolkit }) => toolkit === id) };
          }
          case "tool": {
            const own = toolkits.records().find(({ id }) => id === name)?.name ?? name;
            const tool =
              registry.catalogue.tool(own) ?? allTools.find(({ name, names }) => name === own || names.includes(own));
            if (tool) return { name: tool.name, tools: [tool] };
            throw new PosternError("not_found", `There is no tool "${name}".`);
          }
          case "credential":
            return providers.get(name);
          case "group":
            return groups.named(name);
          case "virtual-server":
            return { name: virtualServers.get(name).name };
          case "agent":
            return { name: agents.get(name, OPERATOR).name };
          case "skill":
            return { name };
        }
      },
    };
  },
});
