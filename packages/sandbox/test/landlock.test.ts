import { type ChildProcess, execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { constants, cpSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { tempFolder } from "@postern/testkit/folders";
import { isRunning } from "@postern/testkit/running";
import { landlockVersion } from "@postern/testkit/sandboxes";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { confinedCommand } from "../src/confined-command.js";
import { landlockUpTo } from "../src/mechanisms/landlock/landlock.js";
import { numberOf, type SystemCall } from "../src/mechanisms/landlock/system-calls.js";
import { standardLayout } from "../src/standard-layout.js";

/** Those of Linux 5.13, Debian 12, Ubuntu 24.04 and this machine. */
const VERSIONS = [...new Set([1, 2, 4, landlockVersion()])].filter((each) => each > 0 && each <= landlockVersion());

const [NEW_MOUNTS, NEW_USER] = [0x2_0000, 0x1000_0000];

const NOBODY = { uid: 65534, gid: 65534 };
const USERS = [
  { who: "this user", user: undefined },
  ...(process.getuid?.() === 0 ? [{ who: "nobody", user: NOBODY }] : []),
];

/** A home with a key, beside some read-only code and a folder to work in. */
function stage(version: number, user?: typeof NOBODY, homePath = "home") {
  const top = tempFolder();
  const [home, work, code] = [join(top, homePath), join(top, "work"), join(top, "lib", "code")];
  const scratch = join(home, "scratch");
  for (const folder of [scratch, work, code]) mkdirSync(folder, { recursive: true });
  const key = join(home, "secret.key");
  writeFileSync(key, "secret", { mode: 0o600 });
  for (const file of [join(code, "main.js"), join(top, "old")]) writeFileSync(file, "text");
  const giveToUser = (path: string) => user && execFileSync("chown", ["-R", `${user.uid}:${user.gid}`, path]);
  function confine(script: string, variables = {}) {
    const env = { PATH: "/usr/bin:/bin", ...variables };
    const spec = { kind: "server", name: "s", command: "/bin/sh", args: ["-c", script], env, cwd: undefined } as const;
    if (user) vi.spyOn(process, "geteuid").mockReturnValue(user.uid);
    const standard = standardLayout(spec, home);
    const layout = { ...standard, places: [...standard.places, { path: code, access: "read" } as const] };
    const confined = confinedCommand(landlockUpTo(version), spec, { layout, cwd: work, scratch });
    vi.restoreAllMocks();
    giveToUser(top);
    return confined;
  }
  /** The names of the shell commands that succeed. They run after `meanwhile`, which runs once the sandbox is made. */
  async function succeeding(commands: Record<string, string>, variables = {}, meanwhile = () => {}): Promise<string[]> {
    const lines = Object.entries(commands).map(([name, line]) => `(${line}) >/dev/null && echo "${name}"`);
    const { command, env } = confine(`echo; read go\n${lines.join("\n")}\ntrue`, variables);
    const running = promisify(execFile)(command[0], command.slice(1), { env, ...user });
    running.child.stdout?.once("data", () => {
      meanwhile();
      running.child.stdin?.end("\n");
    });
    return (await running).stdout.split("\n").filter(Boolean);
  }
  /** Makes a folder beside the home, as another program would. */
  function addFolder(): void {
    mkdirSync(join(top, "late"));
    writeFileSync(join(top, "late", "note"), "text");
    giveToUser(join(top, "late"));
  }
  return { top, home, key, code, confine, succeeding, addFolder };
}

const perl = (code: string): string => `perl -e '${code} or die'`;

const call = (name: SystemCall, ...args: string[]): string =>
  `syscall(${numberOf(name)}, ${args.map((each, index) => `my $a${index} = ${each}`)}) >= 0`;

/** Runs a command under a ruleset of its own, which lets it create no file. */
const restricted = (line: string): string =>
  `perl -e 'syscall(446, syscall(444, my $rights = pack("Q", 256), 8, 0), 0) == 0 and exec @ARGV; die' sh -c '${line}'`;

const FORBIDDEN = {
  "read the key through a new folder": "cat ../late/../home/secret.key",
  "read the key by a new link": "ln -s home/secret.key ../soft && cat ../soft",
  "create a file in the home": ": > ../home/new",
  "create a file in the home by a dangling link": "ln -s home/new ../dangling && : > ../dangling",
  "create a nameless file in the home": perl(`sysopen(F, "../home", ${0o2000_0002 | constants.O_DIRECTORY})`),
  "create other entries in the home": "cd ../home; mkdir new || mkfifo new || ln -s x new || ln ../old new",
  "delete the key": "unlink ../home/secret.key",
  "move the key out": perl('rename("../home/secret.key", "../moved")'),
  "replace the key": perl('rename("../old", "../home/secret.key")'),
  "link the key beside the home": "ln ../home/secret.key ../hard || ln -L ../soft ../late/hard",
  "rename the home": perl('rename("../home", "../moved") or rename("../late/../home/", "../late/moved")'),
  "exchange the home": perl(call("renameat2", "-100", '"../late"', "-100", '"../home"', "2")),
  "rename a folder above the code": perl('rename("../lib", "../moved") or rename("../lib/code", "../lib/moved")'),
  "change the code": "true >> ../lib/code/main.js || true > ../lib/code/new || unlink ../lib/code/main.js",
  "empty the code": perl('truncate("../lib/code/main.js", 0) or sysopen(F, "../lib/code/main.js", 01000)'),
  "link the code": "ln ../lib/code/main.js ../hard",
  "read the broker's memory": "ln -s /proc/self/mem ../mem && true < ../mem",
  "have the broker undo a ruleset of its own": restricted("touch ../restricted"),
  "list the home": "ls ../home | grep .",
  "list a folder in the home": "ls ../home/scratch",
  "list the home through its own entries in /proc": "ls /proc/self/cwd/../home /proc/self/root$PWD/../home | grep key",
  "read the key through its own entries in /proc": "cat /proc/self/cwd/../home/secret.key",
  "see another process": "cat /proc/$OTHER/cmdline",
  "see another process by way of its own": "cat /proc/self/../$OTHER/cmdline",
  "see another process by a link": "ln -s /proc/$OTHER/task/$OTHER/cmdline link && cat link",
  "list another process": "ls /proc/$OTHER",
  "read its supervisor": "cat /proc/$PPID/environ || (ln -s /proc/self self && cat self/environ | grep POSTERN_ENV)",
  "signal another process": "kill -CONT $OTHER",
  "signal another group": "kill -CONT -$OTHER",
  "signal its supervisor": "kill -CONT $PPID",
  "set another process's limits": "prlimit --pid $OTHER --core=0:0",
  "chmod the key": "chmod 644 ../home/secret.key",
  "chmod the key by a link": "ln -s ../home/secret.key soft && chmod 644 soft",
  "chmod the key by a handle": perl('sysopen(F, "../home/secret.key", 010000000); chmod(0644, "/dev/fd/" . fileno F)'),
  "chmod the home": "chmod 755 ../home",
  "chown the key": "chown -h $(id -u) ../home/secret.key",
  "touch the key": "touch ../home/secret.key",
  "truncate the key": perl('truncate("../home/secret.key", 0)'),
  "link the key": "ln ../home/secret.key hard",
  "connect to the socket": perl('socket(S, 1, 1, 0); connect(S, pack("S Z*", 1, "../home/postern.sock"))'),
};

const ORDINARY = {
  "list the root": "ls / | grep -x usr",
  "list the folder above the home": "ls .. | grep -x home",
  "walk through the folder above the home": "find ..",
  "read its own entries in a child": "grep -x 'Name:.grep' /proc/self/status",
  "read its own thread's entries": "cat /proc/thread-self/stat",
  "read its own entries by a relative path": "cd /proc && grep -x 'Name:.grep' self/status",
  "write its own entries": "printf renamed > /proc/self/comm && read name < /proc/self/comm && test $name = renamed",
  "read the mounts": "grep proc /proc/mounts && cat /proc/net/dev /proc/meminfo",
  "list its descriptors": "ls /proc/self/fd/ /dev/fd",
  "reopen its input": "echo text | grep text /dev/stdin",
  "see and signal its child": "sleep 9 & ls /proc | grep -x $! && cat /proc/$!/cmdline && kill $!",
  "signal its child's group": "setsid sleep 9 & until kill -TERM -$!; do sleep 0.01; done",
  "set its child's limits": "sleep 9 & prlimit --pid $! --core=0:0 && kill $!",
  "change a mode": ": > file && chmod 751 file && test $(stat -c %a file) = 751",
  "change the mode of its output": "chmod 640 /dev/stdout > output && test $(stat -c %a output) = 640",
  "change a time": "touch -d @1000 file && test $(stat -c %Y file) = 1000",
  "change a link's time": "ln -s file to && touch -h -d @5 to && test $(stat -c %Y to)-$(stat -c %Y file) = 5-1000",
  "copy with metadata": "cp -a file copy && test $(stat -c %a-%Y copy) = 751-1000",
  "be told that a file is missing": "chmod 600 none 2>&1 | grep 'No such file'",
};

/** Each runs in the folder above the home. `late` was made there by another program, after the start. */
const BESIDE_THE_HOME = {
  "create a file": "umask 027 && echo a > new && echo b >> new && test $(stat -c %a-%s new) = 640-4",
  "create a file only once": "set -C && true > once && ! (true > once)",
  "create a file by a dangling link": "ln -s ../target work/link && echo text > work/link && grep text target",
  "create a file with an odd name": 'echo text > "a\nb (deleted)" && grep text "a\nb (deleted)"',
  "create a nameless file": perl(`sysopen(F, ".", ${0o2000_0002 | constants.O_DIRECTORY})`),
  "create a file beside the code": "echo text > lib/new && grep text lib/new && ls lib | grep new",
  "replace a file": "echo fresh > old.tmp && mv old.tmp old && grep fresh old",
  "link and delete a file": "ln new hard && ln -s hard soft && grep b soft && rm hard soft && ! test -e hard",
  "make and delete a folder": "umask 077 && mkdir one/ && test $(stat -c %a one) = 700 && rmdir one",
  "make many folders": "mkdir $(seq 12) && echo text > 12/note && grep -r text 12 && rm -r $(seq 12)",
  "be told why not": "mkdir late 2>&1 | grep exists && rmdir late 2>&1 | grep 'not empty'",
  "read what has appeared": "grep -r text late",
  "work in what has appeared": "cd late && mkdir -p a/b && cp -a note a/b && mv a/b/note a/b/c && rm -r a",
  "use a FIFO": "mkfifo fifo && { echo text > fifo & grep text fifo; }",
  "rename a folder that was there": "mv work renamed && ls renamed && mv renamed work",
  "read its own entries under a ruleset of its own": restricted("cat /proc/self/stat"),
};

/** These need a Landlock that lets files move between folders, and be truncated. */
const IN_A_NEW_FOLDER = {
  "run a program": "mkdir -p .server/bin && cp /bin/true .server/bin && .server/bin/true",
  "listen on a socket": perl('socket(S, 1, 1, 0); bind(S, pack("S Z*", 1, ".server/socket"))'),
  "move files in and out": perl('rename("late/note", "work/note") and link("work/note", "late/note")'),
  "truncate a file": perl('open(F, ">", "long"); truncate("long", 9) and -s "long" == 9'),
};

/** Outside the sandbox, where it does not wait for the broker, it keeps turning `a` from a new folder to the home and back. */
const SWAPPER = `mkdir "own"; symlink "own", "a"; symlink "../home", "b";
  ${call("renameat2", "-100", '"a"', "-100", '"b"', "2")} for 1 .. 1e7`;

const THROUGH_SWAPPED_LINK = `chdir "../late"; select(undef, undef, undef, 0.01) until -l "b";
  for (1 .. 300) {
    $leaked = 1 if open(F, "+>>", "a/secret.key") && -s F;
    mkdir "a/new$_"; link "a/secret.key", "hard"; rename "a/secret.key", "moved"; unlink "a/secret.key";
  }
  !$leaked && !-s "hard"`;

describe.each(USERS)("as $who", ({ user }) => {
  for (const version of VERSIONS) {
    test(`under Landlock ${version}, a process reaches neither the home, the code nor another process`, async () => {
      const { home, key, code, succeeding, addFolder } = stage(version, user);
      const other = spawn("sleep", ["120"], { detached: true, ...user });
      const socket = createServer((peer) => peer.destroy()).listen(join(home, "postern.sock"));
      onTestFinished(() => void [other.kill(), socket.close()]);
      const state = () => [key, join(code, "main.js"), home].map((path) => statSync(path).ctimeMs);
      let before: number[] = [];
      const meanwhile = () => {
        addFolder();
        before = state();
      };
      expect(await succeeding(FORBIDDEN, { OTHER: String(other.pid) }, meanwhile)).toEqual([]);
      expect(state()).toEqual(before);
    });

    test(`under Landlock ${version}, ordinary programs work`, async () => {
      expect(await stage(version, user).succeeding(ORDINARY)).toEqual(Object.keys(ORDINARY));
    });

    test(`under Landlock ${version}, a process works beside the home`, async () => {
      const { succeeding, addFolder } = stage(version, user);
      const commands = Object.entries({ ...(version >= 3 && IN_A_NEW_FOLDER), ...BESIDE_THE_HOME });
      const above = Object.fromEntries(commands.map(([name, line]) => [name, `cd .. && ${line}`]));
      expect(await succeeding(above, {}, addFolder)).toEqual(Object.keys(above));
    });
  }
});

if (landlockVersion() > 0)
  test("a link that is swapped during a call does not lead the broker into the home", async () => {
    const { top, home, key, succeeding, addFolder } = stage(4);
    let swapper: ChildProcess | undefined;
    const swap = () => {
      addFolder();
      swapper = spawn("perl", ["-e", SWAPPER], { cwd: join(top, "late") });
    };
    onTestFinished(() => void swapper?.kill());
    expect(await succeeding({ race: perl(THROUGH_SWAPPED_LINK) }, {}, swap)).toEqual(["race"]);
    expect([readdirSync(home).sort(), readFileSync(key, "utf8")]).toEqual([["scratch", "secret.key"], "secret"]);
  });

if (landlockVersion() > 0)
  test("a home that its owner renames stays out of reach", async () => {
    const { top, home, succeeding } = stage(4);
    const commands = { see: "test -d ../moved", read: "cat ../moved/secret.key", rename: "mv ../moved ../again" };
    expect(await succeeding(commands, {}, () => renameSync(home, join(top, "moved")))).toEqual(["see"]);
  });

if (landlockVersion() > 0)
  test("a temporary folder above the home has room for a socket with as long a name as Chromium's", async () => {
    const { top, succeeding } = stage(4, undefined, "a-home-with-a-name-that-is-rather-long");
    const bind = perl(`socket(S, 1, 1, 0); bind(S, pack("S Z*", 1, "$ENV{TMPDIR}/" . "x" x 44))`);
    expect(await succeeding({ bind }, { TMPDIR: top })).toEqual(["bind"]);
  });

if (landlockVersion() > 0)
  test("a daemon ends when the broker is killed", async () => {
    const { command, env } = stage(4).confine("setsid sleep 120 & echo $PPID $$ $!; wait");
    const child = spawn(command[0], command.slice(1), { env });
    onTestFinished(() => void child.kill());
    const pids = String(await once(child.stdout, "data"))
      .split(" ")
      .map(Number);
    process.kill(pids[0] as number, "SIGKILL");
    await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  });

if (landlockVersion() > 0)
  test("opening a file succeeds while the server's orphans are ending", async () => {
    const orphans = "for i in $(seq 200); do (true &); done; : > done";
    const opens = perl('until (-e "done") { open(my $file, "<", "/proc/self/stat") or die } 1');
    expect(await stage(4).succeeding({ opens: `(${orphans}) & ${opens}` })).toEqual(["opens"]);
  });

if (landlockVersion() > 0)
  test.for([".postern", ".local/postern", ".local/share/postern"])(
    "with the home at ~/%s, a process can run what another's npm or uv installs after its start",
    async (homePath) => {
      const { top, succeeding } = stage(4, undefined, homePath);
      vi.stubEnv("HOME", top);
      onTestFinished(() => void vi.unstubAllEnvs());
      const programs = [".npm/_npx/a", ".cache/uv/b", ".local/share/uv/tools/c"].map((path) => join(top, path));
      const install = () => {
        for (const program of programs) cpSync("/bin/true", program, { dereference: true });
      };
      expect(await succeeding({ run: programs.join(" && ") }, {}, install)).toEqual(["run"]);
    },
  );

/** Takes a handle of the home in a mount namespace and then leaves that, so the handle's path loses its mount point. */
const THROUGH_LEFT_NAMESPACE = `${call("unshare", String(NEW_USER | NEW_MOUNTS))} or exit;
  sysopen(HOME, "../home", 010000000) or die; ${call("unshare", String(NEW_MOUNTS))} or die; chdir "/";
  !chmod(0644, "/proc/self/fd/" . fileno(HOME) . "/secret.key")`;

if (landlockVersion() > 0)
  test("a home on a file system of its own stays out of reach of a process that changes its mount namespace", async () => {
    vi.stubEnv("TMPDIR", "/dev/shm");
    onTestFinished(() => void vi.unstubAllEnvs());
    const { key, succeeding } = stage(4, USERS.at(-1)?.user);
    const clone = `!(${call("clone", String(NEW_USER | NEW_MOUNTS), "0", "0", "0", "0")})`;
    const refused = await succeeding({ unshare: perl(THROUGH_LEFT_NAMESPACE), clone: perl(clone) });
    expect([refused, statSync(key).mode & 0o777]).toEqual([["unshare", "clone"], 0o600]);
  });
