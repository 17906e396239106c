/**
 * Supervises the command in place of a pid namespace. Two processes adopt orphans, and each kills all its descendants
 * when its child, or a process above it, ends. The inner one is also the broker.
 */
export const SUPERVISOR_SCRIPT = String.raw`
my ($PR_SET_PDEATHSIG, $PR_SET_CHILD_SUBREAPER, $WNOHANG, $PEEK_AT_ONCE) = (1, 36, 1, 0x42);
my ($SIGKILL, $SIGCHLD, $SIGCONT) = (9, 17, 18);
# $above has the pidfds of the gateway and of the outer supervisor, as a set for select().
my ($group, $parent, $above) = (getpgrp, getppid, "");

sub all_pids { opendir(my $proc, "/proc"); grep { /^\d+$/ } readdir $proc }
sub status_of {
  my ($pid, $field) = @_;
  sysopen(my $file, "/proc/$pid/status", 0) or return 0;
  sysread($file, my $status, 1024);
  return $status =~ /^$field:\s*(\d+)/m ? $1 : 0;
}
sub children {
  1 while ($_ = waitpid(-1, $WNOHANG)) > 0;
  return if $_ == -1;
  return grep { status_of($_, "PPid") == $$ } all_pids();
}
sub finish {
  while (my @left = children()) { kill "KILL", @left; select(undef, undef, undef, 0.005) }
  exit shift;
}
sub signal_when_orphaned {
  prctl($PR_SET_PDEATHSIG, shift);
  exit 1 if getppid != $parent;
}
sub fork_supervised {
  vec($above, checked("pidfd_open", syscall($SYS{pidfd_open}, $parent, 0)), 1) = 1;
  # The command can stop its process group, and the outer supervisor with it.
  signal_when_orphaned($SIGCONT);
  prctl($PR_SET_CHILD_SUBREAPER, 1);
  $parent = $$ + 0;
  return fork // die "fork: $!\n";
}
# Waits for a descriptor in the set or for a request to the broker. Says whether it has answered one.
sub serve {
  my ($ready, $timeout) = ($_[0] | $above, $_[1]);
  vec($ready, $listener, 1) = 1 if $listener;
  select($ready, undef, undef, $timeout) > 0 or return;
  finish(129) if ($ready & $above) =~ tr/\0//c;
  return !(($ready & $_[0]) =~ tr/\0//c) && answer_one();
}
# A descriptor that becomes readable when a child ends. A signal handler would interrupt the broker in mid-answer.
sub watch_children {
  my ($SIG_BLOCK, $O_NONBLOCK, $signals) = (0, 04000, pack("Q", 1 << ($SIGCHLD - 1)));
  checked("sigprocmask", syscall($SYS{sigprocmask}, $SIG_BLOCK, $signals, 0, 8));
  return checked("signalfd", syscall($SYS{signalfd}, -1, $signals, 8, $O_NONBLOCK));
}
sub supervise {
  my ($child) = @_;
  close STDOUT;
  my ($signals, $ended, $status) = (watch_children(), "");
  vec($ended, $signals, 1) = 1;
  while (1) {
    while ((my $pid = waitpid(-1, $WNOHANG)) > 0) { $status = $? & 127 ? 128 + ($? & 127) : $? >> 8 if $pid == $child }
    last if defined $status;
    1 while serve($ended);
    syscall($SYS{read}, $signals, my $signal = "\0" x 128, 128);
  }
  # With its input closed, the gateway is stopping the group, and gives each member the time to handle SIGTERM.
  my $is_stopping = defined recv(STDIN, my $next, 1, $PEEK_AT_ONCE);
  while ($is_stopping && $next eq "" && grep { getpgrp($_) == $group } children()) {
    for (1 .. 100) { serve("", 0.005) or last }
  }
  finish($status);
}`;
