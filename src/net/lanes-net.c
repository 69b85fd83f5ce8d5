/* lanes-net FOLDER: the whole network of a guest that lacks the kit.
 *
 * Descriptor 3 is the guest's card: Ethernet frames, each after its length. The guest gets an
 * address by DHCP, no router and no name server. Its connections to the proxy's address become
 * connections to the socket FOLDER/proxy, and all else is refused or dropped.
 *
 * It prints "ready" once it is confined, and ends with the card or with its standard input.
 */
#include "lanes-cell.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <libslirp.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#define CARD_FD 3
#define MAX_FRAME 65536
#define MAX_WAIT 1000

#define NETWORK "10.0.2.0"
#define NETMASK "255.255.255.0"
#define DHCP_SERVER "10.0.2.2"
#define FIRST_LEASE "10.0.2.15"
#define PROXY_ADDRESS "10.0.2.100"
#define PROXY_PORT 3128

enum
{
  POLL_PARENT,
  POLL_CARD,
};

static const struct
{
  int slirp;
  short kernel;
} poll_events[] = {
  { SLIRP_POLL_IN, POLLIN },   { SLIRP_POLL_OUT, POLLOUT }, { SLIRP_POLL_PRI, POLLPRI },
  { SLIRP_POLL_ERR, POLLERR }, { SLIRP_POLL_HUP, POLLHUP },
};

static gboolean
read_card (void *buffer, gsize size)
{
  return recv (CARD_FD, buffer, size, MSG_WAITALL) == (gssize) size;
}

/* This blocks while the guest is paused, when there is nothing else to do. */
static ssize_t
send_frame (const void *frame, size_t size, void *data)
{
  guint32 length = htonl (size);

  if (send (CARD_FD, &length, sizeof length, MSG_NOSIGNAL) < 0)
    return -1;
  return send (CARD_FD, frame, size, MSG_NOSIGNAL);
}

static gboolean
receive_frame (Slirp *slirp)
{
  static guint8 frame[MAX_FRAME];
  guint32 length;

  if (!read_card (&length, sizeof length) || ntohl (length) > sizeof frame ||
      !read_card (frame, ntohl (length)))
    return FALSE;
  slirp_input (slirp, frame, (int) ntohl (length));
  return TRUE;
}

static int64_t
read_clock (void *data)
{
  return g_get_monotonic_time () * 1000;
}

static void
ignore_message (const char *message, void *data)
{
}

static void
ignore_descriptor (int fd, void *data)
{
}

static void
ignore_wakeup (void *data)
{
}

static int
add_poll (int fd, int events, void *data)
{
  GArray *polls = data;
  struct pollfd entry = { .fd = fd };

  for (gsize i = 0; i < G_N_ELEMENTS (poll_events); i++)
    if (events & poll_events[i].slirp)
      entry.events = (short) (entry.events | poll_events[i].kernel);
  g_array_append_val (polls, entry);
  return (int) polls->len - 1;
}

static int
get_events (int index, void *data)
{
  GArray *polls = data;
  int events = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (poll_events); i++)
    if (g_array_index (polls, struct pollfd, index).revents & poll_events[i].kernel)
      events |= poll_events[i].slirp;
  return events;
}

static Slirp *
create_stack (void)
{
  /* Only IPv6 needs timers. */
  static const SlirpCb callbacks = {
    .send_packet = send_frame,
    .guest_error = ignore_message,
    .clock_get_ns = read_clock,
    .register_poll_fd = ignore_descriptor,
    .unregister_poll_fd = ignore_descriptor,
    .notify = ignore_wakeup,
  };
  const SlirpConfig config = {
    .version = 4,
    .restricted = TRUE,
    .in_enabled = TRUE,
    .disable_host_loopback = TRUE,
    .disable_dns = TRUE,
    .vnetwork = { inet_addr (NETWORK) },
    .vnetmask = { inet_addr (NETMASK) },
    .vhost = { inet_addr (DHCP_SERVER) },
    .vdhcp_start = { inet_addr (FIRST_LEASE) },
  };
  struct in_addr proxy = { inet_addr (PROXY_ADDRESS) };
  Slirp *slirp = slirp_new (&config, &callbacks, NULL);

  return slirp != NULL && slirp_add_unix (slirp, "/proxy", &proxy, PROXY_PORT) == 0 ? slirp : NULL;
}

static gboolean
serve_once (Slirp *slirp, GArray *polls)
{
  uint32_t timeout = MAX_WAIT;
  int status;

  g_array_set_size (polls, 0);
  add_poll (STDIN_FILENO, SLIRP_POLL_IN, polls);
  add_poll (CARD_FD, SLIRP_POLL_IN, polls);
  slirp_pollfds_fill (slirp, &timeout, add_poll, polls);

  status = poll ((struct pollfd *) polls->data, polls->len, (int) timeout);
  slirp_pollfds_poll (slirp, status < 0, get_events, polls);
  return get_events (POLL_PARENT, polls) == 0 &&
         (get_events (POLL_CARD, polls) == 0 || receive_frame (slirp));
}

int
main (int argc, char **argv)
{
  g_autoptr (GArray) polls = g_array_new (FALSE, FALSE, sizeof (struct pollfd));
  const char *failed_step;
  Slirp *slirp;

  signal (SIGPIPE, SIG_IGN);
  if (argc != 2 || fcntl (CARD_FD, F_SETFL, 0) < 0)
    {
      (void) fputs ("lanes-net is started by lanesd.\n", stderr);
      return 2;
    }

  slirp = create_stack ();
  failed_step = slirp != NULL ? lanes_cell_enter (argv[1]) : "libslirp";
  if (failed_step != NULL)
    {
      printf ("%s: %s\n", failed_step, g_strerror (errno));
      return 1;
    }
  if (write (STDOUT_FILENO, "ready\n", strlen ("ready\n")) < 0)
    return 1;

  while (serve_once (slirp, polls))
    continue;
  slirp_cleanup (slirp);
  return 0;
}
