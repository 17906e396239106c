import { ENTRIES_SCRIPT } from "./entries-script.js";
import { OPEN_SCRIPT } from "./open-script.js";
import { PATHS_SCRIPT } from "./paths-script.js";
import { FILE_CALLS, METADATA_CALLS, numberOf, SIGNAL_CALLS, type SystemCall } from "./system-calls.js";

/** For each call that the filter may hand to the broker, the Perl that handles its arguments. */
function handlers(): string[] {
  const table: [SystemCall, string][] = [
    ["open", "on_open($AT_FDCWD, @_)"],
    ["openat", "&on_open"],
    ["connect", "&on_connect"],
    ["fcntl", "on_process($_[2])"],
    ["prlimit", "&on_process"],
    ["landlock_restrict_self", "&on_restrict"],
    ...FILE_CALLS,
    ...SIGNAL_CALLS.map((call): [SystemCall, string] => [call, call === "kill" ? "&on_kill" : "&on_process"]),
    ...METADATA_CALLS.map(([call, parameters, madeWith]): [SystemCall, string] => [
      call,
      `on_change("${parameters}", ${numberOf(madeWith)}, ${Number(madeWith.endsWith("at"))}, @_)`,
    ]),
  ];
  return table.flatMap(([call, code]) => (numberOf(call) === undefined ? [] : `${numberOf(call)} => sub { ${code} }`));
}

/**
 * The broker answers the system calls that the seccomp filter hands it (see seccomp_unotify(2)). A handler gives a result,
 * a negative errno, or nothing, which lets the call go on into the kernel and Landlock. A caller can change its memory
 * after the broker has read it, so no path that goes on is trusted: the broker checks and uses descriptors of its own.
 */
const receive = (): string => String.raw`
my ($RECEIVE, $SEND, $ADD_DESCRIPTOR, $CONTINUE) = (0xc0502100, 0xc0182101, 0x40182103, 1);
my ($EPERM, $ENOENT, $ESRCH, $E2BIG, $EACCES, $EFAULT, $EEXIST, $ENOTDIR) = (1, 2, 3, 7, 13, 14, 17, 20);
my ($AT_SYMLINK_NOFOLLOW, $AT_REMOVEDIR, $AT_EMPTY_PATH) = (0x100, 0x200, 0x1000);
my %HANDLERS = (${handlers()});
my ($request_id, $caller);
# A handler's result when a child of the broker will respond.
my $ANSWERED = "answered";

sub answer_one {
  my $request = "\0" x 80;
  syscall($SYS{ioctl}, $listener, $RECEIVE, $request) == 0 or return;
  ($request_id, $caller, my $number, my @arguments) = unpack("Q L x4 l x12 q6", $request);
  if ($number == $SYS{openat} && is_plainly_covered($arguments[1])) {
    syscall($SYS{ioctl}, $listener, $SEND, pack("Q x12 L", $request_id, $CONTINUE));
  } else { respond(scalar $HANDLERS{$number}->(@arguments)) }
  return 1;
}
sub respond {
  my ($result) = @_;
  # First, since a file that is still open for writing here can't be run.
  close_opened();
  return if $result eq $ANSWERED;
  my @outcome = !defined $result ? (0, 0, $CONTINUE) : $result < 0 ? (0, $result, 0) : ($result, 0, 0);
  syscall($SYS{ioctl}, $listener, $SEND, my $response = pack("Q q l L", $request_id, @outcome));
}
sub outcome { $_[0] < 0 ? -$! : $_[0] }
sub int32 { unpack("l", pack("l", shift)) }

# Up to $length bytes of the caller's memory. The range is split where a page ends, since the next may not be mapped.
sub bytes_at {
  my ($address, $length) = @_;
  my ($bytes, $first) = ("\0" x $length, 4096 - $address % 4096);
  $first = $length if $first > $length;
  my ($here, $there) = (pack("P Q", $bytes, $length), pack("q4", $address, $first, $address + $first, $length - $first));
  my $count = syscall($SYS{process_vm_readv}, $caller, $here, 1, $there, 2, 0);
  return $count < 0 ? undef : substr($bytes, 0, $count);
}
sub string_at { (bytes_at($_[0], 256) =~ /^([^\0]*)\0/ || bytes_at($_[0], 4096) =~ /^([^\0]*)\0/) ? "$1" : undef }

sub is_descendant {
  my ($pid) = @_;
  while ($pid = status_of($pid, "PPid")) { return 1 if $pid == $$ }
  return 0;
}`;

/** Changes a file's metadata for the caller, if the file is one that it may write. See `METADATA_CALLS`. */
const CHANGE = `
my $MAX_ATTRIBUTE_BYTES = 65536;

sub on_change {
  my ($parameters, $call, $takes_dir, @arguments) = @_;
  has_same_root() or return -$EPERM;
  my ($dir, $path, $flags, @values) = ($AT_FDCWD, "", 0);
  for my $kind (split " ", $parameters) {
    my $argument = shift @arguments;
    if ($kind eq "int") { push @values, $argument }
    elsif ($kind eq "dir") { $dir = $argument }
    elsif ($kind eq "fd") { ($dir, $flags) = ($argument, $AT_EMPTY_PATH) }
    elsif ($kind eq "flags") { $flags |= $argument }
    elsif ($kind eq "link") { ($path, $flags) = (string_at($argument), $AT_SYMLINK_NOFOLLOW) }
    # utimensat takes a null path to mean its descriptor.
    elsif ($kind eq "path") { $argument || int32($dir) < 0 ? ($path = string_at($argument)) : ($flags = $AT_EMPTY_PATH) }
    elsif ($kind eq "string") { push @values, string_at($argument) // return -$EFAULT }
    else {
      my $length = $kind eq "bytes" ? $arguments[0] : $kind;
      return -$E2BIG if $length < 0 || $length > $MAX_ATTRIBUTE_BYTES;
      push @values, $argument && bytes_at($argument, $length);
      return -$EFAULT if $argument && length $values[-1] != $length;
    }
  }
  return -$EFAULT if !defined $path;
  return -$ENOENT if $path eq "" && !($flags & $AT_EMPTY_PATH);
  my $no_follow = $path ne "" && $flags & $AT_SYMLINK_NOFOLLOW ? $O_NOFOLLOW : 0;
  my ($handle, $real) = locate(as_caller($dir, $path), $no_follow) or return -$!;
  is_writable($real) or return -$EACCES;
  return outcome(syscall($call, $takes_dir ? $AT_FDCWD : (), $handle, @values, 0));
}`;

const CHECK = `
# Lets a call act on one of the command's processes or groups. 0 is the caller's own, and -1 is every process.
sub on_process {
  my ($pid, $signal) = map { int32($_) } @_[0, 1];
  return -$EPERM if $pid == -1;
  my @targets = $pid < 0 ? grep { getpgrp($_) == -$pid } all_pids() : grep { -e "/proc/$_" } $pid;
  return if $pid == 0 || grep { is_descendant($_) } @targets;
  return @targets ? -$EPERM : -$ESRCH;
}
# A server may ask whether its parent is alive.
sub on_kill { int32($_[0]) == $$ && int32($_[1]) == 0 ? 0 : on_process(@_) }

# Only the kernel can connect the caller's socket, so a caller that races this check gets past it. The gateway's socket
# also asks for a token.
sub on_connect {
  my ($AF_UNIX, $length) = (1, int32($_[2]));
  my ($family, $path) = unpack("S Z*", $length > 2 && $length <= 110 && bytes_at($_[1], $length));
  return if $family != $AF_UNIX || $path eq "";
  my (undef, $real) = locate(as_caller($AT_FDCWD, $path), 0) or return;
  return is_writable($real) ? undef : -$EACCES;
}`;

const START = String.raw`
load_places();
$listener = transfer("recvmsg", $receiver, 0);
# From Linux 6.6, this makes the switch to the broker and back faster.
my ($SET_FLAGS, $SYNC_WAKE_UP) = (0x40082104, 1);
syscall($SYS{ioctl}, $listener, $SET_FLAGS, $SYNC_WAKE_UP);
$caller = $command;
die "it may not read a child's memory: kernel.yama.ptrace_scope must be 0 or 1\n" if !bytes_at(0, 1) && $! == $EPERM;
1;`;

export const brokerScript = (): string =>
  [receive(), PATHS_SCRIPT, OPEN_SCRIPT, ENTRIES_SCRIPT, CHANGE, CHECK, START].join("\n");
