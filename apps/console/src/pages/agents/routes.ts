import { routes } from "../../shell/routes";
import { Agents } from "./agents";
import { Chat } from "./chat/chat";
import { Conversations } from "./conversations";
import { EvalRun } from "./evals/eval-run";
import { Evals } from "./evals/evals";
import { Judge } from "./evals/judge";
import { TaskSet } from "./evals/task-sets";
import { Schedule, Schedules } from "./schedules";
import { Skill } from "./skills/skill";
import { Skills } from "./skills/skills";
import "./agents.css";

export default routes({
  "/agents": Agents,
  "/agents/:agent": Chat,
  "/conversations": Conversations,
  "/conversations/:id": Chat,
  "/schedules": Schedules,
  "/schedules/:name": Schedule,
  "/skills/:agent?": Skills,
  "/skills/:agent/:name": Skill,
  "/evals": Evals,
  "/evals/task-sets/:name": TaskSet,
  "/evals/:id": EvalRun,
  "/evals/:id/judge": Judge,
});
