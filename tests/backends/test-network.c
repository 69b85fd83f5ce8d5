/* The network of a guest without the kit. The test is the guest: it writes Ethernet frames. */
#include "lanes-fixture.h"
#include "lanes-machine.h"
#include "lanes-network.h"
#include "lanes-stream.h"
#include "lanes-test.h"

#include <arpa/inet.h>
#include <gio/gunixsocketaddress.h>
#include <net/ethernet.h>
#include <netinet/if_ether.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>

#define GUEST "10.0.2.15"
#define PROXY "10.0.2.100"
#define PROXY_PORT 3128

/* Unless it is restricted, libslirp leads this address to the host's loopback. */
#define HOST_ALIAS "10.0.2.2"

typedef struct __attribute__ ((packed))
{
  struct ether_header ether;
  struct iphdr ip;
  struct tcphdr tcp;
} Segment;

typedef struct __attribute__ ((packed))
{
  struct ether_header ether;
  struct ether_arp arp;
} Announcement;

typedef struct
{
  char *folder;
  GSocketListener *qemu;
  LanesNetwork *network;
  GIOStream *card;
  guint8 answer;
} Guest;

static const struct ether_header broadcast = { { 0xff, 0xff, 0xff, 0xff, 0xff, 0xff },
                                               { 2, 0, 0, 0, 0, 1 },
                                               0 };

static void
send_frame (Guest *guest, const void *frame, guint32 size)
{
  GOutputStream *out = g_io_stream_get_output_stream (guest->card);
  guint32 length = htonl (size);

  g_assert_true (lanes_stream_write (out, &length, sizeof length, NULL, NULL));
  g_assert_true (lanes_stream_write (out, frame, size, NULL, NULL));
}

static guint16
checksum (guint32 sum, const void *data, gsize size)
{
  const guint8 *bytes = data;

  for (gsize i = 0; i < size; i += 2)
    sum += bytes[i] << 8 | bytes[i + 1];
  while (sum > 0xffff)
    sum = (sum & 0xffff) + (sum >> 16);
  return ~sum;
}

static void
send_segment (Guest *guest, const char *address, struct tcphdr tcp)
{
  struct iphdr ip = { .version = 4,
                      .ihl = 5,
                      .tot_len = htons (40),
                      .ttl = 64,
                      .protocol = IPPROTO_TCP,
                      .saddr = inet_addr (GUEST),
                      .daddr = inet_addr (address) };
  guint16 pseudo_header = ~checksum (IPPROTO_TCP + sizeof tcp, &ip.saddr, 8);
  Segment segment = { .ether = broadcast };

  tcp.th_sum = htons (checksum (pseudo_header, &tcp, sizeof tcp));
  ip.check = htons (checksum (0, &ip, sizeof ip));
  segment.ether.ether_type = htons (ETHERTYPE_IP);
  segment.ip = ip;
  segment.tcp = tcp;
  send_frame (guest, &segment, sizeof segment);
}

/* Sends a SYN, completes the handshake if it can, and returns the flags of the answer. */
static guint8
knock (Guest *guest, const char *address, guint16 port)
{
  static guint16 source_port = 40000;
  GInputStream *in = g_io_stream_get_input_stream (guest->card);
  struct tcphdr tcp = { .th_sport = htons (++source_port),
                        .th_dport = htons (port),
                        .th_off = 5,
                        .th_flags = TH_SYN,
                        .th_win = htons (8192) };
  Segment segment;

  send_segment (guest, address, tcp);
  do
    {
      guint8 frame[2048];
      guint32 length;

      g_assert_true (lanes_stream_read_exactly (in, &length, sizeof length, NULL, NULL));
      g_assert_cmpuint (ntohl (length), <=, sizeof frame);
      g_assert_true (lanes_stream_read_exactly (in, frame, ntohl (length), NULL, NULL));
      memcpy (&segment, frame, sizeof segment);
    }
  while (segment.ether.ether_type != htons (ETHERTYPE_IP) || segment.tcp.th_dport != tcp.th_sport);

  tcp.th_flags = TH_ACK;
  tcp.th_seq = segment.tcp.th_ack;
  tcp.th_ack = htonl (ntohl (segment.tcp.th_seq) + 1);
  if (segment.tcp.th_flags & TH_SYN)
    send_segment (guest, address, tcp);
  return segment.tcp.th_flags;
}

static void
take_card (Guest *guest)
{
  Announcement frame = { broadcast,
                         { { htons (ARPHRD_ETHER), htons (ETHERTYPE_IP), 6, 4,
                             htons (ARPOP_REQUEST) },
                           { 2, 0, 0, 0, 0, 1 },
                           { 10, 0, 2, 15 },
                           { 0 },
                           { 10, 0, 2, 15 } } };

  g_clear_object (&guest->card);
  g_socket_listener_accept_async (guest->qemu, NULL, LANES_AWAIT);
  guest->card =
      G_IO_STREAM (g_socket_listener_accept_finish (guest->qemu, lanes_await (), NULL, NULL));
  frame.ether.ether_type = htons (ETHERTYPE_ARP);
  send_frame (guest, &frame, sizeof frame);
}

static void
guest_start (Guest *guest)
{
  g_autofree char *path = lanes_test_path (LANES_MACHINE_CARD);
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (path);
  g_autoptr (GError) error = NULL;

  guest->folder = lanes_test_path (NULL);
  guest->qemu = g_socket_listener_new ();
  g_socket_listener_add_address (guest->qemu, address, G_SOCKET_TYPE_STREAM,
                                 G_SOCKET_PROTOCOL_DEFAULT, NULL, NULL, &error);
  g_assert_no_error (error);
  guest->network = lanes_network_new (guest->folder, &error);
  g_assert_no_error (error);
  lanes_network_plug_in (guest->network, NULL, &error);
  g_assert_no_error (error);
  take_card (guest);
}

static void
guest_stop (Guest *guest)
{
  lanes_network_close (guest->network);
  g_assert_cmpuint (lanes_fixture_count_processes (guest->folder), ==, 0);
  g_object_unref (guest->network);
  g_object_unref (guest->card);
  g_object_unref (guest->qemu);
  g_free (guest->folder);
}

static void
test_proxy_only (void)
{
  g_autoptr (GSocket) server =
      g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL);
  g_autoptr (GSocketAddress) any_port = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) bound = NULL;
  g_autoptr (GIOStream) connection = NULL;
  Guest guest = { 0 };
  guint16 port;

  g_assert_true (g_socket_bind (server, any_port, FALSE, NULL) && g_socket_listen (server, NULL));
  bound = g_socket_get_local_address (server, NULL);
  port = g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound));
  guest_start (&guest);

  g_assert_true (knock (&guest, HOST_ALIAS, port) & TH_RST);
  g_assert_true (knock (&guest, PROXY, port) & TH_RST);
  g_assert_cmpint (g_socket_condition_check (server, G_IO_IN), ==, 0);

  g_assert_cmpuint (knock (&guest, PROXY, PROXY_PORT), ==, TH_SYN | TH_ACK);
  connection = lanes_network_accept (guest.network, NULL, NULL);
  g_assert_nonnull (connection);
  guest_stop (&guest);
}

static char *
dup_helper_path (Guest *guest, const char *name)
{
  g_autoptr (GArray) pids = lanes_fixture_find_processes (guest->folder);

  g_assert_cmpuint (pids->len, ==, 1);
  return g_strdup_printf ("/proc/%d/%s", g_array_index (pids, GPid, 0), name);
}

static void
test_confined (void)
{
  g_autofree char *own_network = g_file_read_link ("/proc/self/ns/net", NULL);
  g_autofree char *network = NULL;
  g_autofree char *status = NULL;
  g_autoptr (GDir) root = NULL;
  Guest guest = { 0 };
  char *path;

  guest_start (&guest);

  path = dup_helper_path (&guest, "status");
  g_assert_true (g_file_get_contents (path, &status, NULL, NULL));
  g_assert_nonnull (strstr (status, "NoNewPrivs:\t1\nSeccomp:\t2\n"));
  g_free (path);

  path = dup_helper_path (&guest, "ns/net");
  network = g_file_read_link (path, NULL);
  g_assert_nonnull (network);
  g_assert_cmpstr (network, !=, own_network);
  g_free (path);

  path = dup_helper_path (&guest, "root");
  root = g_dir_open (path, 0, NULL);
  g_assert_cmpstr (g_dir_read_name (root), ==, "proxy");
  g_assert_null (g_dir_read_name (root));
  g_free (path);

  guest_stop (&guest);
}

static void
knock_again (gpointer data)
{
  Guest *guest = data;

  take_card (guest);
  guest->answer = knock (guest, PROXY, PROXY_PORT);
}

static void
test_restarts (void)
{
  g_autoptr (GIOStream) connection = NULL;
  guint32 too_long = G_MAXUINT32;
  Guest guest = { 0 };

  guest_start (&guest);
  g_assert_true (lanes_stream_write (g_io_stream_get_output_stream (guest.card), &too_long,
                                     sizeof too_long, NULL, NULL));
  lanes_test_wait_until (lanes_fixture_count_processes (guest.folder) == 0);

  lanes_fiber_spawn (knock_again, &guest, NULL);
  connection = lanes_network_accept (guest.network, NULL, NULL);
  g_assert_nonnull (connection);
  lanes_test_wait_until (guest.answer == (TH_SYN | TH_ACK));
  guest_stop (&guest);
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/backends/network/reaches-the-proxy-and-not-the-host", test_proxy_only);
  lanes_test_add ("/backends/network/helper-is-confined", test_confined);
  lanes_test_add ("/backends/network/helper-comes-back-after-a-bad-frame", test_restarts);
  return lanes_test_run ();
}
