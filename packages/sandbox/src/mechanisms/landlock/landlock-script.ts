import { constants } from "node:fs";
import { brokerScript } from "./broker-script.js";
import { filterParts } from "./seccomp-filter.js";
import { SUPERVISOR_SCRIPT } from "./supervisor-script.js";
import { numberOf, type SystemCall } from "./system-calls.js";

const OWN_CALLS: SystemCall[] = [
  ...(["prctl", "seccomp", "setsid", "ioctl", "openat", "openat2", "read", "close"] as const),
  ...(["sendmsg", "recvmsg", "pidfd_open", "process_vm_readv", "sigprocmask", "signalfd"] as const),
  ...(["mkdirat", "mknodat", "unlinkat", "linkat", "renameat2", "truncate", "statfs", "getxattr", "prlimit"] as const),
];

const prelude = (): string => String.raw`
my ($max_version, $scratch, $cwd) = splice(@ARGV, 0, 3);
my %SYS = (${OWN_CALLS.map((call) => `${call} => ${numberOf(call)}`)});
my @FILTER_PARTS = (${filterParts().map(({ hex, obsoleteFrom }) => `["${hex}", ${obsoleteFrom ?? "~0"}]`)});
my ($O_NOFOLLOW, $O_DIRECTORY) = (${constants.O_NOFOLLOW}, ${constants.O_DIRECTORY});
my ($O_CLOEXEC, $O_PATH, $AT_FDCWD) = (02000000, 010000000, -100);
my $listener;

sub checked { $_[1] >= 0 ? $_[1] : die "$_[0]: $!\n" }
sub prctl { checked("prctl $_[0]", syscall($SYS{prctl}, $_[0], $_[1], 0, 0, 0)) }
sub read_table {
  open(my $file, "<", "$scratch/$_[0]") or die "$_[0]: $!\n";
  local $/;
  return split /\0/, <$file>;
}`;

/** Landlock's later versions handle more: 2 moves between folders, 3 truncation, 5 device ioctls, 6 signals, and 9 sockets. */
const RESTRICT = String.raw`
my ($PR_SET_NO_NEW_PRIVS, $SCOPE_SIGNAL) = (38, 2);
my ($CREATE_RULESET, $ADD_RULE, $RESTRICT_SELF) = (444, 445, 446);
my $version = syscall($CREATE_RULESET, 0, 0, 1);
die "it needs Linux 5.13 or later, with Landlock enabled\n" if $version < 1;
$version = $max_version if $version > $max_version;
my $handled = (1 << (13 + grep { $version >= $_ } 2, 3, 5, 9)) - 1;

sub restrict_to {
  my $ruleset = syscall($CREATE_RULESET, pack("QQQ", $handled, 0, $version >= 6 ? $SCOPE_SIGNAL : 0), 24, 0);
  while (my ($rights, $path) = splice(@_, 0, 2)) {
    # Another server may have put a link to the home here since the rules were written.
    my $descriptor = syscall($SYS{openat}, $AT_FDCWD, $path, $O_PATH | $O_NOFOLLOW);
    syscall($ADD_RULE, $ruleset, 1, pack("Ql", $rights & $handled, $descriptor), 0);
    syscall($SYS{close}, $descriptor);
  }
  checked("Landlock", syscall($RESTRICT_SELF, $ruleset, 0));
}

# Gives the descriptor on which the filter's requests arrive.
sub install_filter {
  my ($SET_MODE_FILTER, $NEW_LISTENER, $WAIT_KILLABLE) = (1, 8, 32);
  my $code = pack("H*", join "", map { $version < $_->[1] ? $_->[0] : () } @FILTER_PARTS);
  my $program = pack("S x6 P", length($code) / 8, $code);
  # Linux 5.19 has added the flag that keeps a signal from interrupting a call which the broker has begun.
  my $descriptor = syscall($SYS{seccomp}, $SET_MODE_FILTER, $NEW_LISTENER | $WAIT_KILLABLE, $program);
  $descriptor = syscall($SYS{seccomp}, $SET_MODE_FILTER, $NEW_LISTENER, $program) if $descriptor < 0;
  return checked("seccomp", $descriptor);
}
# Sends or receives a descriptor, in an SCM_RIGHTS message.
sub transfer {
  my ($call, $socket, $descriptor) = @_;
  my ($byte, $control) = ("x", pack("Q l3 x4", 20, 1, 1, $descriptor));
  my $vector = pack("P Q", $byte, 1);
  syscall($SYS{$call}, fileno $socket, pack("x16 P Q P Q x8", $vector, 1, $control, 24), 0) == 1 or exit 1;
  return unpack("x16 l", $control);
}`;

const MAIN = String.raw`
my $broker_code = do { local $/; readline DATA };
close DATA;
if (my $inner = fork_supervised()) { supervise($inner) }

# The broker's domain allows every file, but no other process. The command's lies inside it, so the broker can read the
# command's memory, but not the reverse.
prctl($PR_SET_NO_NEW_PRIVS, 1);
restrict_to($handled, "/");

my ($AF_UNIX, $SOCK_STREAM) = (1, 1);
socketpair(my $receiver, my $sender, $AF_UNIX, $SOCK_STREAM, 0) or die "socketpair: $!\n";
if (my $command = fork_supervised()) {
  # Out of the command's session, so that no one kill reaches both supervisors.
  syscall($SYS{setsid});
  close $sender;
  # Compiled only now, while the command makes its ruleset.
  eval $broker_code or die $@;
  supervise($command);
}
signal_when_orphaned($SIGKILL);
restrict_to(read_table("rules"));
transfer("sendmsg", $sender, install_filter());
chdir $cwd or die "$cwd: $!\n";
exec { $ARGV[0] } @ARGV or die "$ARGV[0]: $!\n";`;

let script: string | undefined;

/** Node can't make system calls, so Perl does, which Debian and Ubuntu always have. It loads no module. */
export function landlockScript(): string {
  script ??= [prelude(), SUPERVISOR_SCRIPT, RESTRICT, MAIN, "__END__", brokerScript()].join("\n");
  return script;
}
