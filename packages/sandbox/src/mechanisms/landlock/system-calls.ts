/** The numbers of system calls on x64 and on arm64, from the kernel's tables. arm64 lacks the oldest calls. */
const NUMBERS = {
  ...{ open: [2], creat: [85], openat: [257, 56], openat2: [437, 437], truncate: [76, 45], connect: [42, 203] },
  ...{
    mkdir: [83],
    mkdirat: [258, 34],
    mknod: [133],
    mknodat: [259, 33],
    rmdir: [84],
    unlink: [87],
    unlinkat: [263, 35],
  },
  ...{ symlink: [88], symlinkat: [266, 36], link: [86], linkat: [265, 37] },
  ...{ rename: [82], renameat: [264, 38], renameat2: [316, 276] },
  ...{ chmod: [90], fchmod: [91, 52], fchmodat: [268, 53], fchmodat2: [452, 452] },
  ...{ chown: [92], lchown: [94], fchown: [93, 55], fchownat: [260, 54] },
  ...{ utime: [132], utimes: [235], futimesat: [261], utimensat: [280, 88] },
  ...{ setxattr: [188, 5], lsetxattr: [189, 6], fsetxattr: [190, 7], setxattrat: [463, 463] },
  ...{ removexattr: [197, 14], lremovexattr: [198, 15], fremovexattr: [199, 16], removexattrat: [466, 466] },
  ...{ kill: [62, 129], tkill: [200, 130], tgkill: [234, 131], sigqueue: [129, 138], tgsigqueue: [297, 240] },
  ...{ prlimit: [302, 261], pidfd_open: [434, 434], pidfd_send_signal: [424, 424], fcntl: [72, 25], ioctl: [16, 29] },
  ...{ io_uring_setup: [425, 425], file_setattr: [469, 469] },
  ...{ open_tree: [428, 428], open_tree_attr: [467, 467], fsmount: [432, 432] },
  ...{ unshare: [272, 97], clone: [56, 220], clone3: [435, 435] },
  ...{ prctl: [157, 167], seccomp: [317, 277], setsid: [112, 157], close: [3, 57] },
  ...{ read: [0, 63], sigprocmask: [14, 135], signalfd: [289, 74] },
  ...{ statfs: [137, 43], getxattr: [191, 8], landlock_restrict_self: [446, 446] },
  ...{ sendmsg: [46, 211], recvmsg: [47, 212], process_vm_readv: [310, 270] },
};

export type SystemCall = keyof typeof NUMBERS;

function byArchitecture([x64, arm64]: readonly number[]): number | undefined {
  if (process.arch === "x64") return x64;
  if (process.arch === "arm64") return arm64;
  throw new Error(`it is not supported on ${process.arch}`);
}

export const numberOf = (call: SystemCall): number | undefined => byArchitecture(NUMBERS[call]);

/** How seccomp names this architecture. */
export const auditArchitecture = (): number => byArchitecture([0xc000_003e, 0xc000_00b7]) as number;

/** The calls that Landlock refuses in and below a folder above a protected place, each with the Perl that makes it there. */
export const FILE_CALLS: [call: SystemCall, handler: string][] = [
  ["creat", "on_open($AT_FDCWD, $_[0], my $O_CREAT_WRONLY_TRUNC = 01101, $_[1])"],
  ["truncate", "&on_truncate"],
  ["mkdir", 'on_entry("mkdirat", $AT_FDCWD, @_)'],
  ["mkdirat", 'on_entry("mkdirat", @_)'],
  ["mknod", 'on_entry("mknodat", $AT_FDCWD, @_)'],
  ["mknodat", 'on_entry("mknodat", @_)'],
  ["rmdir", 'on_entry("unlinkat", $AT_FDCWD, $_[0], $AT_REMOVEDIR)'],
  ["unlink", 'on_entry("unlinkat", $AT_FDCWD, $_[0], 0)'],
  ["unlinkat", 'on_entry("unlinkat", @_)'],
  ["symlink", "on_symlink($_[0], $AT_FDCWD, $_[1])"],
  ["symlinkat", "&on_symlink"],
  ["link", "on_link($AT_FDCWD, $_[0], $AT_FDCWD, $_[1], 0)"],
  ["linkat", "&on_link"],
  ["rename", "on_rename($AT_FDCWD, $_[0], $AT_FDCWD, $_[1], 0)"],
  ["renameat", "on_rename(@_[0 .. 3], 0)"],
  ["renameat2", "&on_rename"],
];

/**
 * The calls that change a file's mode, owner, times or attributes, which Landlock does not restrict. Each has its
 * parameters, and the call by which the broker makes the same change to a path.
 *
 * `dir` and `fd` are descriptors, `link` is a path whose last link is not followed, `flags` are AT_ flags, `bytes` has its
 * length in the next parameter, and a number is a pointer to that many bytes.
 */
export const METADATA_CALLS: [call: SystemCall, parameters: string, madeWith: SystemCall][] = [
  ["chmod", "path int", "chmod"],
  ["fchmod", "fd int", "fchmodat"],
  ["fchmodat", "dir path int", "fchmodat"],
  ["fchmodat2", "dir path int flags", "fchmodat"],
  ["chown", "path int int", "chown"],
  ["lchown", "link int int", "chown"],
  ["fchown", "fd int int", "fchownat"],
  ["fchownat", "dir path int int flags", "fchownat"],
  ["utime", "path 16", "utime"],
  ["utimes", "path 32", "utimes"],
  ["futimesat", "dir path 32", "utimes"],
  ["utimensat", "dir path 32 flags", "utimensat"],
  ["setxattr", "path string bytes int int", "setxattr"],
  ["lsetxattr", "link string bytes int int", "setxattr"],
  ["fsetxattr", "fd string bytes int int", "setxattr"],
  ["removexattr", "path string", "removexattr"],
  ["lremovexattr", "link string", "removexattr"],
  ["fremovexattr", "fd string", "removexattr"],
];

/** The calls that send a signal to the process in their first argument. */
export const SIGNAL_CALLS: SystemCall[] = ["kill", "tkill", "tgkill", "sigqueue", "tgsigqueue"];
