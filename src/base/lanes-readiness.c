#include "config.h"

#include "lanes-readiness.h"

#include <errno.h>
#include <gio/gfiledescriptorbased.h>
#include <glib-unix.h>
#include <sys/epoll.h>

#include "lanes-condition.h"
#include "lanes-deadline.h"

#define MAX_EVENTS 64
#define RETRY_MS 20

/* A descriptor for as long as any fiber waits for it. */
typedef struct
{
  guint n_readers;
  guint n_writers;
  LanesCondition ready;
} Watched;

static int epoll_fd = -1;
static GHashTable *watched_by_fd;

G_DEFINE_INTERFACE (LanesWaking, lanes_waking, G_TYPE_OBJECT)

static void
lanes_waking_default_init (LanesWakingInterface *iface)
{
}

static gboolean
on_events (int fd, GIOCondition condition, gpointer unused)
{
  struct epoll_event events[MAX_EVENTS];
  int count = epoll_wait (epoll_fd, events, MAX_EVENTS, 0);

  for (int i = 0; i < count; i++)
    {
      Watched *watched = g_hash_table_lookup (watched_by_fd, GINT_TO_POINTER (events[i].data.fd));

      if (watched != NULL)
        lanes_condition_broadcast (&watched->ready);
    }
  return G_SOURCE_CONTINUE;
}

static gboolean
ensure_epoll (void)
{
  if (epoll_fd < 0 && (epoll_fd = epoll_create1 (EPOLL_CLOEXEC)) >= 0)
    {
      watched_by_fd = g_hash_table_new_full (NULL, NULL, NULL, g_free);
      g_unix_fd_add (epoll_fd, G_IO_IN, on_events, NULL);
    }
  return epoll_fd >= 0;
}

/* An event wakes all who wait for the descriptor, and those who go on waiting arm it again. */
static gboolean
arm (int fd, const Watched *watched)
{
  struct epoll_event event = {
    .events = EPOLLONESHOT | (watched->n_readers > 0 ? EPOLLIN : 0) |
              (watched->n_writers > 0 ? EPOLLOUT : 0),
    .data.fd = fd,
  };

  return epoll_ctl (epoll_fd, EPOLL_CTL_ADD, fd, &event) == 0 ||
         (errno == EEXIST && epoll_ctl (epoll_fd, EPOLL_CTL_MOD, fd, &event) == 0);
}

gboolean
lanes_wait_for_fd (int fd, GIOCondition direction, GCancellable *cancellable, GError **error)
{
  Watched *watched;
  guint *n_waiters;
  gboolean ok;

  /* A shortage in the kernel makes a wait slow, and must not pass for the end of a lane. */
  if (!ensure_epoll ())
    return lanes_sleep (RETRY_MS, cancellable, error);

  if ((watched = g_hash_table_lookup (watched_by_fd, GINT_TO_POINTER (fd))) == NULL)
    g_hash_table_insert (watched_by_fd, GINT_TO_POINTER (fd), watched = g_new0 (Watched, 1));
  n_waiters = direction == G_IO_IN ? &watched->n_readers : &watched->n_writers;

  ++*n_waiters;
  ok = arm (fd, watched) ? lanes_condition_wait (&watched->ready, cancellable, error)
                         : lanes_sleep (RETRY_MS, cancellable, error);
  --*n_waiters;

  if (watched->n_readers + watched->n_writers == 0)
    {
      epoll_ctl (epoll_fd, EPOLL_CTL_DEL, fd, NULL);
      g_hash_table_remove (watched_by_fd, GINT_TO_POINTER (fd));
    }
  return ok;
}

static gboolean
on_ready (GObject *stream, gpointer ready)
{
  lanes_condition_broadcast (ready);
  return G_SOURCE_REMOVE;
}

static LANES_SUSPENDS gboolean
wait_for_stream (GObject *stream, GIOCondition direction, GCancellable *cancellable, GError **error)
{
  g_autoptr (GSource) source = NULL;
  LanesCondition ready = { 0 };
  gboolean ok;

  if (LANES_IS_WAKING (stream))
    return LANES_WAKING_GET_IFACE (stream)->wait (LANES_WAKING (stream), cancellable, error);
  if (G_IS_FILE_DESCRIPTOR_BASED (stream))
    return lanes_wait_for_fd (g_file_descriptor_based_get_fd (G_FILE_DESCRIPTOR_BASED (stream)),
                              direction, cancellable, error);

  /* Given @cancellable, the source would add a descriptor to every poll of the main loop. */
  source = direction == G_IO_IN
               ? g_pollable_input_stream_create_source (G_POLLABLE_INPUT_STREAM (stream), NULL)
               : g_pollable_output_stream_create_source (G_POLLABLE_OUTPUT_STREAM (stream), NULL);
  g_source_set_callback (source, G_SOURCE_FUNC (on_ready), &ready, NULL);
  g_source_attach (source, NULL);
  ok = lanes_condition_wait (&ready, cancellable, error);
  g_source_destroy (source);
  return ok;
}

gboolean
lanes_wait_for_input (GPollableInputStream *stream, GCancellable *cancellable, GError **error)
{
  return wait_for_stream (G_OBJECT (stream), G_IO_IN, cancellable, error);
}

gboolean
lanes_wait_for_output (GPollableOutputStream *stream, GCancellable *cancellable, GError **error)
{
  return wait_for_stream (G_OBJECT (stream), G_IO_OUT, cancellable, error);
}
