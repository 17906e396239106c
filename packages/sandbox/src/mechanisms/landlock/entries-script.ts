/** Creates, deletes and renames entries where Landlock can't allow that. See `FILE_CALLS`. */
export const ENTRIES_SCRIPT = String.raw`
my ($AT_SYMLINK_FOLLOW, $RENAME_NOREPLACE, $spares_used) = (0x400, 1, 0);

sub adopt_umask { umask oct status_of($caller, "Umask") }

# For each path, its last name below a handle of its folder. Nothing, if the call is left to Landlock: either its rules
# cover all the folders, or the caller may not change one of the entries.
sub brokered_entries {
  my @entries;
  for (@_) {
    my ($folder, $name, $slashes) = m{^(.*/)([^/]+)(/*)\z}s or return;
    my ($handle, $real) = locate($folder, 0) or return;
    push @entries, [$handle, $real =~ s{/\z}{}r, $name, $slashes];
  }
  return if !grep { !is_covered($_->[1]) } @entries;
  for (@entries) {
    my ($handle, $real, $name) = @$_;
    return if !is_writable($real) || $places{"$real/$name"} || place_at("$handle/$name");
  }
  return if !has_same_root() || has_own_ruleset();
  adopt_umask();
  return map { "$_->[0]/$_->[2]$_->[3]" } @entries;
}
# Makes a call that takes one entry and then numbers.
sub on_entry {
  my ($call, $dir, $address, @numbers) = @_;
  my ($entry) = brokered_entries(path_at($dir, $address)) or return;
  return 0 if $call eq "mkdirat" && move_spare_to($entry, $numbers[0]);
  return outcome(syscall($SYS{$call}, $AT_FDCWD, $entry, @numbers));
}
# The broker can't run a program or bind a socket for the caller, and a ruleset can't grow. But a rule stays with its folder
# wherever that is moved, so a new folder is one that was made beforehand, with a rule.
sub move_spare_to {
  my ($entry, $mode) = @_;
  my ($spare, $parent) = ("$scratch/spare-$spares_used", $entry =~ m{^(/proc/self/fd/\d+)});
  # A folder that is moved inherits neither a group nor an ACL.
  return if -g $parent || syscall($SYS{getxattr}, $parent, my $acl = "system.posix_acl_default", 0, 0) > 0;
  chmod($mode & 01777 & ~umask, $spare) && utime(undef, undef, $spare) or return;
  return syscall($SYS{renameat2}, $AT_FDCWD, $spare, $AT_FDCWD, $entry, $RENAME_NOREPLACE) == 0 && ++$spares_used;
}
sub on_symlink {
  my $target = string_at($_[0]) // return;
  my ($entry) = brokered_entries(path_at($_[1], $_[2])) or return;
  return symlink($target, $entry) ? 0 : -$!;
}
sub on_rename {
  my ($from, $to) = brokered_entries(path_at($_[0], $_[1]), path_at($_[2], $_[3])) or return;
  return outcome(syscall($SYS{renameat2}, $AT_FDCWD, $from, $AT_FDCWD, $to, $_[4]));
}
sub on_link {
  my ($name, $flags) = (string_at($_[1]) // (return), $_[4]);
  return if $name eq "" && !($flags & $AT_EMPTY_PATH);
  my $no_follow = $name eq "" || $flags & $AT_SYMLINK_FOLLOW ? 0 : $O_NOFOLLOW;
  my ($handle, $real) = locate(as_caller($_[0], $name), $no_follow) or return;
  is_writable($real) or return;
  my (undef, $to) = brokered_entries($real, path_at($_[2], $_[3])) or return;
  return outcome(syscall($SYS{linkat}, $AT_FDCWD, $handle, $AT_FDCWD, $to, $AT_SYMLINK_FOLLOW));
}
sub on_truncate {
  my ($handle, $real) = locate(path_at($AT_FDCWD, $_[0]) // (return), 0) or return;
  return if is_covered($real) || !is_writable($real) || !has_same_root() || has_own_ruleset();
  return outcome(syscall($SYS{truncate}, $handle, $_[1]));
}`;
