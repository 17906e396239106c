/** The numbers of system calls, from the kernel's tables. `audit` is how seccomp names the architecture. */
const ARCHITECTURES = {
  x64: {
    audit: 0xc000_003e,
    ...{ prctl: 157, open: 2, openat: 257, truncate: 76, fcntl: 72 },
    ...{ kill: 62, tkill: 200, tgkill: 234, sigqueue: 129, tgsigqueue: 297 },
  },
  arm64: {
    audit: 0xc000_00b7,
    ...{ prctl: 167, open: undefined, openat: 56, truncate: 45, fcntl: 25 },
    ...{ kill: 129, tkill: 130, tgkill: 131, sigqueue: 138, tgsigqueue: 240 },
  },
};
const [PIDFD_SEND_SIGNAL, IO_URING_SETUP, OPENAT2] = [424, 425, 437];
/** From here on, a number is of the x32 ABI, which has its own table. */
const X32_CALLS = 0x4000_0000;

const [O_ACCMODE, O_TRUNC, SIGUSR1, F_SETSIG] = [0o3, 0o1000, 10, 10];
const [EPERM, ENOSYS] = [1, 38];

/** Classic BPF, from linux/filter.h and linux/seccomp.h. */
const [LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x54, 0x15, 0x35, 0x06];
const [ALLOW, FAIL] = [0x7fff_0000, 0x5_0000];
const [NUMBER_AT, ARCHITECTURE_AT, ARGUMENTS_AT] = [0, 4, 16];
type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, value: number];

export function systemCalls(): (typeof ARCHITECTURES)[keyof typeof ARCHITECTURES] {
  if (process.arch === "x64" || process.arch === "arm64") return ARCHITECTURES[process.arch];
  throw new Error(`it is not supported on ${process.arch}`);
}

const refuse = (call: number, error: number): Instruction[] => [
  [LOAD, 0, 0, NUMBER_AT],
  [IF_EQUAL, 0, 1, call],
  [RETURN, 0, 0, FAIL | error],
];

/** Refuses a call if the masked bits of one of its arguments have this value. */
function refuseIf(call: number | undefined, argument: number, value: number, mask = 0xffff_ffff): Instruction[] {
  if (call === undefined) return [];
  return [
    [LOAD, 0, 0, NUMBER_AT],
    [IF_EQUAL, 0, 4, call],
    [LOAD, 0, 0, ARGUMENTS_AT + 8 * argument],
    [AND, 0, 0, mask],
    [IF_EQUAL, 0, 1, value],
    [RETURN, 0, 0, FAIL | EPERM],
  ];
}

/** A seccomp program in hexadecimal. Calls of another ABI are refused, since their numbers mean other things. */
function assemble(refusals: Instruction[][]): string {
  const program: Instruction[] = [
    [LOAD, 0, 0, ARCHITECTURE_AT],
    [IF_EQUAL, 0, 2, systemCalls().audit],
    [LOAD, 0, 0, NUMBER_AT],
    [IF_AT_LEAST, 0, 1, X32_CALLS],
    [RETURN, 0, 0, FAIL | ENOSYS],
    ...refusals.flat(),
    [RETURN, 0, 0, ALLOW],
  ];
  const words = program.flatMap(([code, ifTrue, ifFalse, value]) => [code | (ifTrue << 16) | (ifFalse << 24), value]);
  return Buffer.from(Uint32Array.from(words).buffer).toString("hex");
}

/** Refuses every way to truncate a file without opening it for writing, which Landlock allows before Linux 6.2. */
export function truncationFilter(): string {
  const { open, openat, truncate } = systemCalls();
  return assemble([
    refuse(truncate, EPERM),
    // A filter can't read the flags of these two. Programs fall back on `openat`.
    ...[OPENAT2, IO_URING_SETUP].map((call) => refuse(call, ENOSYS)),
    ...[O_TRUNC, O_TRUNC | O_ACCMODE].flatMap((flags) => [
      refuseIf(open, 1, flags, O_TRUNC | O_ACCMODE),
      refuseIf(openat, 2, flags, O_TRUNC | O_ACCMODE),
    ]),
  ]);
}

/** Landlock lets signals out before Linux 6.12. This refuses SIGUSR1, at which a Node process opens its debugger. */
export function debuggerSignalFilter(): string {
  const { kill, tkill, tgkill, sigqueue, tgsigqueue, fcntl } = systemCalls();
  return assemble([
    ...[kill, tkill, sigqueue, PIDFD_SEND_SIGNAL].map((call) => refuseIf(call, 1, SIGUSR1)),
    ...[tgkill, tgsigqueue].map((call) => refuseIf(call, 2, SIGUSR1)),
    refuseIf(fcntl, 1, F_SETSIG),
  ]);
}
