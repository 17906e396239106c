/**
 * Supervises the command in place of a pid namespace. Two processes adopt orphans, and each kills all its descendants
 * when its parent or its child ends. The inner one leaves the process group, so that no one kill reaches both.
 */
const SUPERVISE = String.raw`
my ($PR_SET_PDEATHSIG, $PR_SET_CHILD_SUBREAPER, $WNOHANG, $PEEK_AT_ONCE) = (1, 36, 1, 0x42);
my ($group, $parent) = (getpgrp, getppid);

sub children {
  1 while ($_ = waitpid(-1, $WNOHANG)) > 0;
  return if $_ == -1;
  opendir(my $proc, "/proc");
  return grep { open(my $stat, "<", "/proc/$_/stat"); local $/; <$stat> =~ /.*\) \S (\d+)/s && $1 == $$ }
    grep { /^\d+$/ } readdir $proc;
}
sub pause { select(undef, undef, undef, 0.005) }
sub finish {
  while (my @left = children()) { kill "KILL", @left; pause() }
  exit shift;
}
sub signal_when_orphaned {
  prctl($PR_SET_PDEATHSIG, shift);
  exit 1 if getppid != $parent;
}
sub fork_supervised {
  $SIG{HUP} = sub { finish(129) };
  signal_when_orphaned(1);
  prctl($PR_SET_CHILD_SUBREAPER, 1);
  $parent = $$ + 0;
  my $child = fork // die "fork: $!\n";
  return if !$child;
  close STDOUT;
  1 until wait == $child;
  my $status = $? & 127 ? 128 + ($? & 127) : $? >> 8;
  # With its input closed, the gateway is stopping the group, and gives each member the time to handle SIGTERM.
  my $is_stopping = defined recv(STDIN, my $next, 1, $PEEK_AT_ONCE);
  pause() while $is_stopping && $next eq "" && grep { getpgrp($_) == $group } children();
  finish($status);
}

fork_supervised();
setpgrp(0, 0);
fork_supervised();
setpgrp(0, $group);
signal_when_orphaned(9);`;

/**
 * Restricts the process to the rules, which are pairs of rights and paths. Landlock's later versions handle more: 2
 * moves between folders, 3 truncation, 5 device ioctls, 6 signals, and 9 connecting to a socket.
 */
const RESTRICT = String.raw`
my ($PR_SET_SECCOMP, $PR_SET_NO_NEW_PRIVS, $O_PATH, $RIGHTS_OF_FILES) = (22, 38, 010000000, 0x1c007);
my ($CREATE_RULESET, $ADD_RULE, $RESTRICT_SELF) = (444, 445, 446);
my $version = syscall($CREATE_RULESET, 0, 0, 1);
die "it needs Linux 5.13 or later, with Landlock enabled\n" if $version < 1;
$version = $max_version if $version > $max_version;
my $handled = (1 << (13 + grep { $version >= $_ } 2, 3, 5, 9)) - 1;
my $attributes = pack("QQQ", $handled, 0, $version >= 6 ? 2 : 0);
my $ruleset = syscall($CREATE_RULESET, $attributes, 24, 0);

open(my $file, "<", $rules_file) or die "$rules_file: $!\n";
my @rules = do { local $/; split /\0/, <$file> };
while (my ($rights, $path) = splice(@rules, 0, 2)) {
  # Another server may have put a link to the home here since the rules were written.
  sysopen(my $handle, $path, $O_PATH | $no_follow) or next;
  my $rule = pack("Ql", $rights & $handled & (-d $handle ? ~0 : $RIGHTS_OF_FILES), fileno $handle);
  syscall($ADD_RULE, $ruleset, 1, $rule, 0);
}
prctl($PR_SET_NO_NEW_PRIVS, 1);
syscall($RESTRICT_SELF, $ruleset, 0) == 0 or die "Landlock: $!\n";
for my $hex ($version < 3 ? $truncation_filter : (), $version < 6 ? $signal_filter : ()) {
  my $program = pack("H*", $hex);
  prctl($PR_SET_SECCOMP, 2, pack("S x6 P", length($program) / 8, $program));
}`;

/** Node can't make system calls, so Perl does, which Debian and Ubuntu always have. It loads no module. */
export const LANDLOCK_SCRIPT = String.raw`
my ($prctl, $no_follow, $max_version, $truncation_filter, $signal_filter, $rules_file, $cwd) = splice(@ARGV, 0, 7);
sub prctl {
  my ($option, $first, $second) = (@_, 0);
  syscall($prctl + 0, $option, $first, $second, 0, 0) == 0 or die "prctl $option: $!\n";
}
${SUPERVISE}
${RESTRICT}
chdir $cwd or die "$cwd: $!\n";
exec { $ARGV[0] } @ARGV or die "$ARGV[0]: $!\n";`;
