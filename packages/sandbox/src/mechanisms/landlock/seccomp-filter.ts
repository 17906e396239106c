import {
  auditArchitecture,
  FILE_CALLS,
  METADATA_CALLS,
  numberOf,
  SIGNAL_CALLS,
  type SystemCall,
} from "./system-calls.js";

/** From here on, a number is of the x32 ABI, which has its own table. */
const X32_CALLS = 0x4000_0000;

const [O_ACCMODE, O_TRUNC, O_PATH] = [0o3, 0o1000, 0o1000_0000];
const [F_SETOWN, F_SETOWN_EX, FIOSETOWN, SIOCSPGRP, NEW_LISTENER] = [8, 15, 0x8901, 0x8902, 8];
const CLONE_NEWNS = 0x2_0000;

/** Classic BPF, from linux/filter.h and linux/seccomp.h. */
const [LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x54, 0x15, 0x35, 0x06];
const [ALLOW, ASK_BROKER, EPERM, ENOSYS] = [0x7fff_0000, 0x7fc0_0000, 0x5_0001, 0x5_0026];
const [NUMBER_AT, ARCHITECTURE_AT, ARGUMENTS_AT] = [0, 4, 16];
type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, value: number];

/** Holds if the masked bits of an argument have this value. */
type Condition = [argument: number, value: number, mask?: number];

/** Ends the filter with `action` for this call. It expects the call's number to be loaded, and leaves it so. */
function on(call: SystemCall, action: number, condition?: Condition): Instruction[] {
  const number = numberOf(call);
  if (number === undefined) return [];
  const body: Instruction[] = condition
    ? [
        [LOAD, 0, 0, ARGUMENTS_AT + 8 * condition[0]],
        [AND, 0, 0, condition[2] ?? 0xffff_ffff],
        [IF_EQUAL, 0, 1, condition[1]],
        [RETURN, 0, 0, action],
        [LOAD, 0, 0, NUMBER_AT],
      ]
    : [[RETURN, 0, 0, action]];
  return [[IF_EQUAL, 0, body.length, number], ...body];
}

const onEach = (calls: SystemCall[], action: number): Instruction[] => calls.flatMap((call) => on(call, action));

const onOpen = (action: number, flags: number, mask: number): Instruction[] => [
  ...on("open", action, [1, flags, mask]),
  ...on("openat", action, [2, flags, mask]),
];

/** Calls of another ABI are refused, since their numbers mean other things. */
const ownAbiOnly = (): Instruction[] => [
  [LOAD, 0, 0, ARCHITECTURE_AT],
  [IF_EQUAL, 0, 2, auditArchitecture()],
  [LOAD, 0, 0, NUMBER_AT],
  [IF_AT_LEAST, 0, 1, X32_CALLS],
  [RETURN, 0, 0, ENOSYS],
];

/** Refuses every way to truncate a file without opening it for writing. */
const truncation = (): Instruction[] => [
  ...on("truncate", EPERM),
  ...[O_TRUNC, O_TRUNC | O_ACCMODE].flatMap((flags) => onOpen(EPERM, flags, O_TRUNC | O_ACCMODE)),
];

/** The broker checks a process id that is an argument. One in memory or behind a descriptor could change meanwhile. */
const signals = (): Instruction[] => [
  ...onEach(SIGNAL_CALLS, ASK_BROKER),
  ...on("pidfd_send_signal", ENOSYS),
  // A descriptor's owner is sent SIGIO.
  ...on("fcntl", ASK_BROKER, [1, F_SETOWN]),
  ...on("fcntl", EPERM, [1, F_SETOWN_EX]),
  ...[FIOSETOWN, SIOCSPGRP].flatMap((request) => on("ioctl", EPERM, [1, request])),
];

const everyVersion = (): Instruction[] => [
  // Landlock does not restrict O_PATH.
  ...onOpen(ASK_BROKER, 0, O_PATH),
  // A filter can't read its flags, and the broker can't resolve a path as they ask. Programs fall back on `openat`.
  ...on("openat2", ENOSYS),
  ...[...FILE_CALLS, ...METADATA_CALLS].flatMap(([call]) => on(call, ASK_BROKER)),
  ...on("landlock_restrict_self", ASK_BROKER),
  // Other ways to change metadata. Programs fall back on the calls above.
  ...onEach(["setxattrat", "removexattrat", "file_setattr", "io_uring_setup"], ENOSYS),
  // In a detached mount, a file's path would not tell the broker where the file is.
  ...onEach(["open_tree", "open_tree_attr", "fsmount"], EPERM),
  // The mounts of a namespace are detached when its last process leaves. Landlock forbids mounting in one anyway.
  ...on("unshare", EPERM, [0, CLONE_NEWNS, CLONE_NEWNS]),
  ...on("clone", EPERM, [0, CLONE_NEWNS, CLONE_NEWNS]),
  // A filter can't read its flags. Programs fall back on `clone`.
  ...on("clone3", ENOSYS),
  // Once the broker has gone, a later filter's listener could answer in its place.
  ...on("seccomp", EPERM, [1, NEW_LISTENER, NEW_LISTENER]),
  ...on("prlimit", ALLOW, [0, 0]),
  ...on("prlimit", ASK_BROKER),
  [RETURN, 0, 0, ALLOW],
];

function hexOf(program: Instruction[]): string {
  const words = program.flatMap(([code, ifTrue, ifFalse, value]) => [code | (ifTrue << 16) | (ifFalse << 24), value]);
  return Buffer.from(Uint32Array.from(words).buffer).toString("hex");
}

/** The parts of the seccomp program, in order. A part is left out from the version of Landlock that does its job. */
export function filterParts(): { hex: string; obsoleteFrom?: number }[] {
  return [
    { hex: hexOf(ownAbiOnly()) },
    { hex: hexOf(truncation()), obsoleteFrom: 3 },
    { hex: hexOf(signals()), obsoleteFrom: 6 },
    { hex: hexOf(on("connect", ASK_BROKER)), obsoleteFrom: 9 },
    { hex: hexOf(everyVersion()) },
  ];
}
