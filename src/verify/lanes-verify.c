#include "config.h"

#include "lanes-verify.h"

#include "lanes-deadline.h"
#include "lanes-paths.h"
#include "lanes-walls.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define TIME_LIMIT_MS 60000

static GSocket *
listen_on_loopback (guint16 *port, GError **error)
{
  g_autoptr (GSocket) listener =
      g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_DEFAULT, error);
  g_autoptr (GSocketAddress) any_port = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) address = NULL;

  if (listener == NULL || !g_socket_bind (listener, any_port, FALSE, error) ||
      !g_socket_listen (listener, error) ||
      (address = g_socket_get_local_address (listener, error)) == NULL)
    return NULL;

  *port = g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (address));
  return g_steal_pointer (&listener);
}

GPtrArray *
lanes_verify (LanesLink *link, guint64 memory_limit, GCancellable *cancellable, GError **error)
{
  g_autoptr (GCancellable) deadline = lanes_deadline_new (cancellable, TIME_LIMIT_MS);
  g_autoptr (JsonObject) arguments = json_object_new ();
  g_autoptr (JsonObject) facts = NULL;
  g_autofree char *name = g_uuid_string_random ();
  g_autofree char *file = lanes_path (LANES_FOLDER_STATE, name);
  guint16 port = 0;
  g_autoptr (GSocket) listener = listen_on_loopback (&port, error);

  if (listener == NULL || !lanes_folder_ensure (LANES_FOLDER_STATE, error) ||
      !g_file_set_contents (file, "", 0, error))
    return NULL;

  lanes_json_set_text (arguments, "host_file", file);
  json_object_set_int_member (arguments, "host_port", port);
  facts = lanes_link_ask (link, "inspect", arguments, deadline, error);
  g_unlink (file);
  if (facts == NULL)
    {
      lanes_deadline_explain (deadline, error, _ ("The lane did not answer."));
      return NULL;
    }

  return lanes_walls_judge (
      &(LanesEvidence){ facts, g_socket_condition_check (listener, G_IO_IN) != 0, memory_limit });
}
