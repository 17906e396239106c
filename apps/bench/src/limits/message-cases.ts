import { defaultLimits } from "@postern/core";
import { type Answer, DOORS, type Door, type Manner, worked } from "./client.js";
import { SHAPES, type Shape } from "./shapes.js";
import { expectRefused, expectServed, insist, type Stage } from "./stage.js";

const { message_size, message_depth, message_values } = defaultLimits();
/** Each leaves room for the envelope. */
const [FULL, DEEP, MANY] = [message_size - 1024, message_depth - 3, message_values - 20];

const argumentsOf = (shape: Shape, size: number): string => `{"value":${SHAPES[shape](size)}}`;

export async function largeRequests(stage: Stage): Promise<void> {
  for (const door of DOORS) {
    const send = (shape: Shape, size: number, manner?: Manner) => (): Promise<Answer> =>
      stage.call(door, "mcp__stdio__take", argumentsOf(shape, size), manner);
    const name = (what: string): string => `${door} request: ${what}`;
    for (const shape of ["text", "escapes", "white space"] as const) {
      await stage.served("message_size", name(`32 MiB of ${shape}`), send(shape, FULL));
    }
    await stage.served("message_size", name("32 MiB, chunked"), send("text", FULL, { chunk: 65_536 }));
    await stage.served("message_size", name("128 KiB, a byte to a chunk"), send("text", 131_072, { chunk: 1 }));
    await stage.refused("message_size", name("64 MiB"), send("text", 2 * FULL));
    await stage.refused("message_size", name("64 MiB, chunked"), send("text", 2 * FULL, { chunk: 65_536 }));
    await stage.served("message_depth", name("256 levels"), send("levels", DEEP));
    await stage.refused("message_depth", name("16 million levels"), send("levels", FULL / 2));
    for (const shape of ["objects", "keys"] as const) {
      await stage.served("message_values", name(`a million ${shape}`), send(shape, MANY));
    }
    for (const shape of ["[{},…]", "[0,…]"] as const) {
      await stage.refused("message_values", name(`32 MiB of ${shape}`), send(shape, FULL));
    }
  }
}

export async function largeReplies(stage: Stage): Promise<void> {
  const routes: [upstream: string, door: Door][] = [
    ["stdio", "MCP"],
    ["http", "REST"],
    ["events", "MCP"],
  ];
  for (const [upstream, door] of routes) {
    const ask = (shape: Shape, size: number, field?: string) => (): Promise<Answer> =>
      stage.call(door, `mcp__${upstream}__give`, JSON.stringify({ shape, size, field }));
    const name = (what: string): string => `${upstream} reply, to ${door}: ${what}`;
    for (const shape of ["wide text", "[{},…]", "[0,…]"] as const) {
      await stage.served("message_size", name(`32 MiB of ${shape}`), ask(shape, FULL), FULL);
    }
    await stage.refused("message_size", name("128 MiB"), ask("text", 4 * FULL));
    await stage.served("message_depth", name("256 levels"), ask("levels", DEEP));
    await stage.refused("message_depth", name("16 million levels"), ask("levels", FULL / 2));
    await stage.served("message_values", name("333,000 links"), ask("links", MANY, "content"), MANY);
    await stage.refused("message_values", name("32 MiB of empty blocks"), ask("[{},…]", FULL, "content"));
  }
  await stage.check("message_size", "8 replies of 32 MiB of [{},…] at once", "served", async () => {
    const args = JSON.stringify({ shape: "[{},…]", size: FULL });
    const answers = Array.from({ length: 8 }, (_, at) => stage.call(at % 2 ? "MCP" : "REST", "mcp__http__give", args));
    for (const answer of await Promise.all(answers)) expectServed(answer, FULL);
  });
}

/** The upstream holds each call that reaches it until all have either done so or been refused. */
export async function largeCallsAtOnce(stage: Stage): Promise<void> {
  const keys = await Promise.all(["a", "b", "c"].map((name) => stage.newKey(`large-${name}`)));
  const crowds: [name: string, args: string, count: number][] = [
    ["12 requests of 32 MiB at once, from 3 keys", argumentsOf("wide text", FULL), 12],
    ["24 of a million objects at once, from 3 keys", argumentsOf("objects", MANY), 24],
  ];
  for (const [name, args, count] of crowds) {
    await stage.check("large_calls_memory", name, "some served, the rest refused", async () => {
      const calls = Array.from({ length: count }, (_, at) =>
        stage.call(at % 2 ? "MCP" : "REST", "mcp__stdio__hold", args, {}, keys[at % 3]),
      );
      await stage.untilHeldOrAnswered("stdio", calls);
      await stage.call("MCP", "mcp__stdio__release");
      const refusals = (await Promise.all(calls)).filter((answer) => !worked(answer));
      insist(refusals.length > 0 && refusals.length < count, `${refusals.length} were refused`);
      for (const answer of refusals) expectRefused(answer, "large_calls_memory");
    });
  }
}
