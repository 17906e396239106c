const ADMINISTRATOR = 1n << 3n;
const NEEDED = { "View Channel": 1n << 10n, "Send Messages": 1n << 11n };
const NEEDED_IF_TIED = { ...NEEDED, "Read Message History": 1n << 16n };

export interface GuildChannel {
  guild_id?: string;
  permission_overwrites?: { id: string; allow: string; deny: string }[];
}

/** The names of the permissions that the bot needs in a channel and lacks. No API gives them, so they are worked out. */
export function missingPermissions(
  { guild_id, permission_overwrites: overwrites = [] }: GuildChannel,
  roles: readonly { id: string; permissions: string }[],
  bot: { id: string; roles: readonly string[] },
  isTied: boolean,
): string[] {
  const union = (sets: string[]): bigint => sets.reduce((all, set) => all | BigInt(set), 0n);
  // The role @everyone has the guild's id.
  let granted = union(
    roles.filter(({ id }) => id === guild_id || bot.roles.includes(id)).map((role) => role.permissions),
  );
  if (granted & ADMINISTRATOR) return [];
  for (const ids of [[guild_id], bot.roles, [bot.id]]) {
    const applying = overwrites.filter(({ id }) => ids.includes(id));
    granted = (granted & ~union(applying.map(({ deny }) => deny))) | union(applying.map(({ allow }) => allow));
  }
  return Object.entries(isTied ? NEEDED_IF_TIED : NEEDED).flatMap(([name, bit]) => (granted & bit ? [] : name));
}
