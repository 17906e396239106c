import { tempFolder } from "@postern/testkit/folders";
import { expect, test } from "vitest";
import { postern } from "../support/cli.js";
import { runBlocks } from "../support/manual.js";

test("help lists every command under a task, with a description", async () => {
  const { stdout } = await postern(tempFolder(), "--help");
  expect(stdout).toMatch(/\nRun the gateway:\n {2}serve .*\nAdd tools:\n {2}servers /s);
  expect(stdout).not.toMatch(/commands:|__complete/i);
  expect(stdout).not.toMatch(/^ {2}\S+$/m);
});

test("help says how to write false, where a flag's description speaks of it", async () => {
  const { stdout } = await postern(tempFolder(), "schedules", "update", "--help");
  expect(stdout).toMatch(/--enabled +False pauses it \(for false, write --no-enabled\)/);
});

test("completion offers a command's flags, with their help", async () => {
  const { stdout } = await postern(tempFolder(), "__complete", "--", "keys", "create", "ide", "--rate");
  expect(stdout).toMatch(/^--rate-limit\tMost calls.*\n$/);
});

/** A line as it is typed, and the line once Tab has been pressed. */
const LINES = [
  ["postern --url http://127.0.0.1:1 virtual-servers cr", "postern --url http://127.0.0.1:1 virtual-servers create"],
  ["postern keys create ide --rate", "postern keys create ide --rate-limit"],
  ["postern keys create ide --approval tai", "postern keys create ide --approval tainted"],
  ["postern connect gem", "postern connect gemini"],
  ["postern restore mon", "postern restore monday"],
];

/** Types each line and a Tab into an interactive shell, on a terminal that zsh provides. `postern` then prints its words. */
const typedInto = (shell, setUp) => `cat > type.zsh <<'END'
zmodload zsh/zpty
zpty shell ${shell}
zpty -w shell '${setUp}; postern() { echo postern "$@" >> ran; }'
${LINES.map(([typed]) => `zpty -w shell $'${typed}\\t'`).join("\n")}
zpty -w shell exit
while zpty -r shell >/dev/null; do :; done
END
TERM=dumb zsh -f type.zsh; cat ran`;

const SHELLS = {
  bash: typedInto("bash --norc -i", 'eval "$(postern completion bash)"'),
  zsh: typedInto("zsh -f -i", 'autoload compinit; compinit -u; eval "$(postern completion zsh)"'),
  fish: `fish --no-config -c 'postern completion fish | source
    for line in $argv; echo (string replace -r "[^ ]*\\$" "" $line)(complete -C $line | cut -f 1); end' ${LINES.map(([typed]) => `'${typed}'`).join(" ")}`,
};

// Each Tab starts the command, which takes too long for every run of `npm test`. CI runs these, with zsh and fish.
test.each(process.env.POSTERN_TEST_ALL ? Object.keys(SHELLS) : [])(
  "%s completes commands, flags, choices and files",
  async (shell) => {
    const { output } = await runBlocks(["touch monday", SHELLS[shell]]);
    expect(output.trim().split("\n")).toEqual(LINES.map(([, completed]) => completed));
  },
);
