#include "lanes-lobby.h"

#include "lanes-library-leak.h"

#define MAX_STRANGERS 256

#define LOBBY_KEY "lanes-lobby"
#define SEEN_KEY "lanes-lobby-seen"

/* A server starts a request as soon as it has accepted a connection. */
static void
on_request_started (SoupServer *server, SoupServerMessage *message, GPtrArray *strangers)
{
  GSocket *socket = soup_server_message_get_socket (message);

  if (socket == NULL || g_object_get_data (G_OBJECT (socket), SEEN_KEY) != NULL)
    return;

  lanes_excuse_leak (socket);
  g_object_set_data (G_OBJECT (socket), SEEN_KEY, strangers);
  g_ptr_array_add (strangers, g_object_ref (socket));
  if (strangers->len <= MAX_STRANGERS)
    return;

  g_socket_shutdown (strangers->pdata[0], TRUE, TRUE, NULL);
  g_ptr_array_remove_index (strangers, 0);
}

void
lanes_lobby_attach (SoupServer *server)
{
  GPtrArray *strangers = g_ptr_array_new_with_free_func (g_object_unref);

  g_object_set_data_full (G_OBJECT (server), LOBBY_KEY, strangers,
                          (GDestroyNotify) g_ptr_array_unref);
  g_signal_connect (server, "request-started", G_CALLBACK (on_request_started), strangers);
}

void
lanes_lobby_admit (SoupServer *server, SoupServerMessage *message)
{
  g_ptr_array_remove (g_object_get_data (G_OBJECT (server), LOBBY_KEY),
                      soup_server_message_get_socket (message));
}
