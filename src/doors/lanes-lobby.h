/* The connections to a server that have yet to show a token.
 *
 * Any local user can reach a loopback port. When the lobby is full its oldest connection is
 * dropped, so strangers can neither use up the daemon's descriptors nor keep a client out.
 */
#pragma once

#include <libsoup/soup.h>

/* The lobby lasts as long as @server. */
void lanes_lobby_attach (SoupServer *server);

/* @message had a token, so its connection may stay. */
void lanes_lobby_admit (SoupServer *server, SoupServerMessage *message);
