/**
 * How the broker finds the file that a caller names, and what the caller may do with it. Landlock does not keep the broker
 * from the home: these checks do. Each is made on a handle, which the broker then acts on. No server can move a protected
 * place, or a file into or out of one, so what a check has found stays true.
 */
export const PATHS_SCRIPT = String.raw`
my (%places, %covered, $nearest_place, @opened);

# The path by which the broker reaches what the caller means by a path and the descriptor of its folder.
sub as_caller {
  my ($dir, $path) = @_;
  return $path if $path =~ m{^/(?!dev/|proc/)};
  if ($path !~ m{^/}) {
    my $start = int32($dir) == $AT_FDCWD ? "/proc/$caller/cwd" : "/proc/$caller/fd/" . int32($dir);
    return $start if $path eq "";
    $path = ($path =~ /self/ ? readlink($start) =~ s{/$}{}r : $start) . "/$path";
  }
  $path = readlink($path) // $path if $path =~ m{^/dev/std(?:in|out|err)\z};
  $path =~ s{^/dev/fd(?=/|$)}{/proc/self/fd};
  $path =~ s{^/proc/thread-self(?=/|$)}{/proc/self/task/$caller};
  $path =~ s{^/proc/self(?=/|$)}{"/proc/" . status_of($caller, "Tgid")}e;
  return $path;
}
sub path_at { my $path = string_at($_[1]); length $path ? as_caller($_[0], $path) : undef }

# A descriptor that lasts until the caller is answered, or a negative errno.
sub open_file {
  my ($path, $flags, $mode) = @_;
  my $descriptor = syscall($SYS{openat}, $AT_FDCWD, $path, $flags | $O_CLOEXEC, $mode // 0);
  return -$! if $descriptor < 0;
  push @opened, $descriptor;
  return $descriptor;
}
sub close_opened { syscall($SYS{close}, $_) for splice @opened }

# A handle, which is a path that leads to the same file whatever is renamed meanwhile, and the file's real path.
sub locate {
  my $descriptor = open_file($_[0], $O_PATH | $_[1]);
  return if $descriptor < 0;
  my $real = readlink("/proc/self/fd/$descriptor") // return;
  return ("/proc/self/fd/$descriptor", $real =~ s/ \(deleted\)\z//r);
}
sub identity { join(" ", (lstat shift)[0, 1]) || "missing" }

# A place is also known by its inode, since it may be spelt in another case, mounted again, or renamed by its owner.
sub load_places {
  my %by_path = read_table("places");
  my $paths = join "|", map { quotemeta } sort { length $b <=> length $a } keys %by_path;
  $nearest_place = qr{^(($paths)(?:/[^/]+)?)(?=/|\z)};
  # While a file is open, its inode's number is not given to another.
  %places = (%by_path, map { open_file($_, $O_PATH) < 0 ? () : (identity($_), $by_path{$_}) } keys %by_path);
  @opened = ();
  @covered{ $_, identity($_) } = (1, 1) for read_table("covered");
  delete $_->{missing} for \%places, \%covered;
}
sub place_at { $places{ $_[0] } // $places{ identity($_[0]) } }

# The nearest place at or above a real path decides.
sub access_to {
  my ($path, $access) = @_;
  until ($access = place_at($path)) { $path =~ s{/[^/]*\z}{} or return "write" }
  return $access;
}
sub is_writable { access_to(shift) eq "write" }

# Whether Landlock's rules give all the access that is due at a real path, so that the broker need do nothing.
sub is_covered {
  my ($entry, $place) = $_[0] =~ $nearest_place or return 1;
  return $covered{$place} || $covered{ identity($entry) };
}

# The same for the path at an address, if that is plain to see: it is absolute, short, and has no ".." and no link in it.
# Nearly every request ends here, so this calls no other function, each of which costs microseconds with cold caches.
my $peeked = "\0" x 256;
# A write gives it a buffer that no other string shares.
vec($peeked, 0, 8) = 0;
my ($peek_here, $FOLDER_WITHOUT_LINKS) = (pack("P Q", $peeked, 256), pack("Q3", $O_PATH | $O_DIRECTORY, 0, 4));
sub is_plainly_covered {
  my $count = syscall($SYS{process_vm_readv}, $caller, $peek_here, 1, pack("q2", $_[0], 256), 1, 0);
  my $path = unpack("Z*", $peeked);
  return if length $path >= $count || index($path, "/..") >= 0 || $path !~ $nearest_place;
  return if !$covered{$2} && !$covered{ join " ", (lstat $1)[0, 1] };
  # A file gives ENOTDIR, and a link on the way ELOOP.
  my $folder = syscall($SYS{openat2}, $AT_FDCWD, $path, $FOLDER_WITHOUT_LINKS, 24);
  return $folder < 0 ? $! == $ENOTDIR || $! == $ENOENT : syscall($SYS{close}, $folder) == 0;
}

# After a chroot, the caller means another file.
sub has_same_root { readlink("/proc/$caller/root") eq "/" }

# The broker must not undo a ruleset that a process has put on itself. It marks such a process by lowering a limit that
# Linux no longer uses, which children inherit and can't raise.
my $RLIMIT_LOCKS = 10;
sub lock_limit { syscall($SYS{prlimit}, shift, $RLIMIT_LOCKS, 0, my $limits = "\0" x 16); unpack("x8 Q", $limits) }
sub has_own_ruleset { lock_limit($caller) != lock_limit(0) }
sub on_restrict {
  syscall($SYS{prlimit}, $caller, $RLIMIT_LOCKS, pack("QQ", (lock_limit(0) - 1) x 2), 0);
  return;
}`;
