/**
 * The watcher, in Perl because Node can't open these sockets. It sends the netlink requests that it reads, and passes
 * the listening sockets over Node's IPC channel. Then, until its input closes, it reports each connection that the
 * kernel refuses, which is a TCP segment with RST and ACK and the sequence number 0: at most about 1,000 a second.
 *
 * Families: 2 is IPv4, 10 IPv6 and 16 netlink. Types: 1 is a stream, 2 datagrams and 3 raw. Options: (0, 19) is
 * IP_TRANSPARENT, (1, 2) SO_REUSEADDR and (1, 26) SO_ATTACH_FILTER. DNS is also served at every other IPv4 address.
 */
export const WATCHER = String.raw`
my ($sendmsg, $port, $v4, $v6) = (0 + shift, shift, map { pack "H*", $_ } @ARGV);
$| = 1;
while (<STDIN> =~ /^(\d+) (\w+) (.*)/) {
  my ($netlink, $reply);
  my $answered = socket($netlink, 16, 3, $1) && send($netlink, pack("H*", $2), 0) && sysread($netlink, $reply, 64);
  $! = -unpack("x16 l", $reply) if $answered;
  die "$3: $!\n" if $3 && $! != 0;
}
sub pass {
  my ($family, $type, $address, $as) = @_;
  my $socket;
  socket($socket, $family, $type, 0) && setsockopt($socket, 0, 19, 1) && setsockopt($socket, 1, 2, 1)
    && bind($socket, $address) or return;
  my $line = qq({"cmd":"NODE_HANDLE","type":"$as","dgramType":"udp4","msg":"$as"}\n);
  my ($data, $rights) = (pack("P L!", $line, length $line), pack("L! i i i", length pack("L! i3"), 1, 1, fileno $socket));
  my $header = pack("P L! P L! P L! L!", undef, 0, $data, 1, $rights, length $rights, 0);
  syscall($sendmsg, 3, $header, 0) > 0;
}
pass(2, 1, pack("S n a12", 2, $port, $v4), "net.Native") or die "listening: $!\n";
pass(2, 2, pack("S n a12", 2, 53, $_), "dgram.Socket") or die "serving DNS: $!\n" for $v4, "";
pass(10, 1, pack("S n x4 a20", 10, $port, $v6), "net.Native");
my ($watched, @raw) = ("\1");
for ([2, 20], [10, 0]) {
  my ($family, $tcp) = @$_;
  my $filter = pack "(S C C L)*", 32,0,0,$tcp + 4, 21,0,3,0, 48,0,0,$tcp + 13, 21,0,1,20, 6,0,0,99, 6,0,0,0;
  socket(my $socket, $family, 3, 6) or $family == 10 ? next : die "watching: $!\n";
  setsockopt($socket, 1, 26, pack("S x![P] P", 6, $filter)) or die "watching: $!\n";
  vec($watched, fileno $socket, 1) = 1;
  push @raw, $socket;
}
open(my $channel, ">&=", 3);
syswrite($channel, readlink("/proc/self") . "\n");
while (select(my $ready = $watched, undef, undef, undef)) {
  my $heard;
  for (@raw) {
    my $from = recv($_, my $segment, 99, 64) or next;
    $heard = print join(" ", unpack("n", substr $segment, -20), unpack(length $from > 16 ? "x8 n8" : "x4 C4", $from)), "\n";
  }
  last if !$heard && vec($ready, 0, 1);
  select(undef, undef, undef, 0.001);
}`;
