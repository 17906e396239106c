/**
 * Opens what Landlock refuses although the caller may have it: a folder above a protected place, whatever has appeared in
 * one since the start, and the files in /proc of the command's processes.
 */
export const OPEN_SCRIPT = String.raw`
my ($O_CREAT, $O_EXCL) = (0100, 0200);
# O_WRONLY, O_RDWR, O_TRUNC and O_TMPFILE
my $O_WRITES = 020001003;
my ($MAX_LINKS, $PROC_MAGIC) = (40, 0x9fa0);

sub on_open {
  my ($dir, $address, $flags, $mode) = @_;
  my $path = path_at($dir, $address) // return;
  for (0 .. $MAX_LINKS) {
    if (my @found = locate($path, $flags & $O_NOFOLLOW)) { return is_covered($found[1]) ? undef : reopen(@found, $flags, $mode) }
    return if $! != $ENOENT || !($flags & $O_CREAT);
    if (!($flags & $O_EXCL) && defined(my $target = readlink $path)) {
      $path = $target =~ m{^/} ? $target : $path =~ s{[^/]*\z}{}r . $target;
      next;
    }
    my ($entry) = brokered_entries($path) or return;
    # Only ever a new file: one that has appeared meanwhile has not been checked.
    my $descriptor = open_file($entry, $flags | $O_EXCL, $mode);
    return hand_over($descriptor, $flags) if $descriptor != -$EEXIST || $flags & $O_EXCL;
  }
  return;
}

sub reopen {
  my ($handle, $real, $flags, $mode) = @_;
  has_same_root() or return;
  $handle = ($real ne "/proc" && is_in_proc($handle) ? own_proc_file($handle, $real) : shown_file(@_)) or return;
  adopt_umask() if $flags & $O_WRITES;
  my $open = sub { hand_over(open_file($handle, $flags & ~$O_NOFOLLOW, $mode), $flags) };
  return $open->() if -f $handle || -d _;
  return if !-p _;
  # Opening a FIFO waits for its other end, which may need the broker too.
  return $ANSWERED if fork // return -$!;
  respond(scalar $open->());
  exit;
}
sub shown_file {
  my ($handle, $real, $flags) = @_;
  # A hidden folder appears empty, as it does with namespaces.
  return !($flags & $O_WRITES) && "$scratch/empty" if place_at($real) eq "hidden" && -d $handle;
  my $access = access_to($real);
  return ($access eq "write" || $access eq "read" && !($flags & $O_WRITES)) && !has_own_ruleset() && $handle;
}
sub is_in_proc { syscall($SYS{statfs}, $_[0], my $about = "\0" x 120) < 0 and return 1; unpack("q", $about) == $PROC_MAGIC }
sub own_proc_file {
  my ($handle, $real) = @_;
  # A link such as /etc/mtab has led through /proc/self, which here is the broker.
  ($handle, $real) = locate("/proc/$caller$1", $O_NOFOLLOW) if $real =~ m{^/proc/$$(/mounts|/net(?:/.*)?)\z};
  my ($pid) = $real =~ m{^/proc/(\d+)(?:/|\z)} or return;
  # The kernel would judge access to another process's memory by the broker's rights.
  return if $real =~ m{/mem\z} && status_of($pid, "Tgid") != status_of($caller, "Tgid");
  return is_descendant($pid) && $handle;
}
# Gives the caller a copy of a descriptor, and says its number there.
sub hand_over {
  my ($descriptor, $flags) = @_;
  return $descriptor if $descriptor < 0;
  my $addition = pack("Q L4", $request_id, 0, $descriptor, 0, $flags & $O_CLOEXEC);
  return outcome(syscall($SYS{ioctl}, $listener, $ADD_DESCRIPTOR, $addition));
}`;
