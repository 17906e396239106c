import { mayUseAgent, PosternError, type Principal, suggest } from "@postern/core";
import type { Task } from "../schemas.js";
import type { Subjects } from "../subjects.js";
import type { Database, Tables } from "../tables.js";
import { identityOf, readTasks } from "./task-file.js";

export type TaskSet = Omit<Tables["eval_task_sets"], "tasks">;

/** Named sets of tasks. A set drawn from an agent's conversations is visible only to keys that may use the agent. */
export class TaskSets {
  readonly #db: Database;
  readonly #subjects: Subjects;

  constructor(db: Database, subjects: Subjects) {
    this.#db = db;
    this.#subjects = subjects;
  }

  async list(principal: Principal): Promise<TaskSet[]> {
    const sets = await this.#db
      .selectFrom("eval_task_sets")
      .select(["name", "drawn_from", "size", "created_at"])
      .orderBy("name")
      .execute();
    return sets.filter(({ drawn_from }) => drawn_from === null || mayUseAgent(principal, drawn_from));
  }

  async tasksOf(name: string, principal: Principal): Promise<Task[]> {
    await this.get(name, principal);
    const { tasks } = await this.#db
      .selectFrom("eval_task_sets")
      .select("tasks")
      .where("name", "=", name)
      .executeTakeFirstOrThrow();
    return JSON.parse(tasks);
  }

  import(name: string, file: string): Promise<TaskSet> {
    return this.#create(name, readTasks(file), null);
  }

  async draw(name: string, agentName: string | undefined, limit: number, principal: Principal): Promise<TaskSet> {
    const agent = this.#subjects.agentFor(agentName, principal);
    const tasks = new Map(
      (await this.#subjects.tasksFromConversations(agent, limit)).map((task) => [identityOf(task), task]),
    );
    if (tasks.size === 0)
      throw new PosternError("not_found", `The agent "${agent}" has no conversations to draw from.`);
    return this.#create(name, [...tasks.values()], agent);
  }

  /** Runs are not affected: they have their own copies of the tasks. */
  async delete(name: string, principal: Principal): Promise<void> {
    await this.get(name, principal);
    await this.#db.deleteFrom("eval_task_sets").where("name", "=", name).execute();
  }

  async get(name: string, principal: Principal): Promise<TaskSet> {
    const sets = await this.list(principal);
    const found = sets.find((set) => set.name === name);
    if (found) return found;
    const names = sets.map((set) => set.name);
    throw new PosternError("not_found", `There is no task set "${name}".${suggest(name, names)}`);
  }

  async #create(name: string, tasks: Task[], drawn_from: string | null): Promise<TaskSet> {
    const set = { name, drawn_from, size: tasks.length, created_at: Date.now() };
    const { numInsertedOrUpdatedRows } = await this.#db
      .insertInto("eval_task_sets")
      .values({ ...set, tasks: JSON.stringify(tasks) })
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirst();
    if (!numInsertedOrUpdatedRows) throw new PosternError("conflict", `There is already a task set "${name}".`);
    return set;
  }
}
