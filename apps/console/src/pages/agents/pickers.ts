import { counted } from "../../format";
import { listed, picker } from "../../forms/pickers";
import { mentions } from "../../mentions";

const TIMES = {
  "0 9 * * 1-5": "Weekdays at 09:00",
  "0 9 * * *": "Every day at 09:00",
  "0 9 * * 1": "Mondays at 09:00",
  "0 9 1 * *": "The first of each month at 09:00",
  "@hourly": "On the hour",
  "@every 15m": "Every 15 minutes",
};

/** Common times, found by their words too. */
export const WhenPicker = picker((search) => ({
  options: Object.entries(TIMES)
    .filter((time) => mentions(search, ...time))
    .map(([value, about]) => ({ value, about })),
}));

export const ChannelPicker = picker(
  listed("channels.list", ({ channels }) => channels.map(({ name, agent }) => ({ value: name, about: `Of ${agent}` }))),
);

export const TaskSetPicker = picker(
  listed("tasks.list", ({ task_sets }) =>
    task_sets.map(({ name, size }) => ({ value: name, about: counted(size, "tasks") })),
  ),
);

/** Suggests the models that agents use. */
export const ModelPicker = picker(
  listed("agents.list", ({ agents }) =>
    [...new Set(agents.flatMap(({ model }) => model ?? []))].map((value) => ({ value })),
  ),
);
