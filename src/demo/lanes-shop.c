#include "lanes-shop.h"

#include "lanes-demo-resources.h"
#include "lanes-library-leak.h"
#include "lanes-shop-pages.h"
#include "lanes-text.h"

#include <libsoup/soup.h>

#define MAX_QUERY_CHARS 60

struct _LanesShop
{
  GObject parent_instance;
  SoupServer *server;
};

G_DEFINE_FINAL_TYPE (LanesShop, lanes_shop, G_TYPE_OBJECT)

static void
lanes_shop_finalize (GObject *object)
{
  LanesShop *self = LANES_SHOP (object);

  soup_server_disconnect (self->server);
  g_object_unref (self->server);
  G_OBJECT_CLASS (lanes_shop_parent_class)->finalize (object);
}

static void
lanes_shop_class_init (LanesShopClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_shop_finalize;
  lanes_demo_register_resource ();
}

static void
serve_file (SoupServer *server,
            SoupServerMessage *message,
            const char *path,
            GHashTable *query,
            gpointer type)
{
  g_autofree char *name = g_strconcat ("/io/github/agentlanes/Lanes/shop", path, NULL);
  g_autoptr (GBytes) bytes = g_resources_lookup_data (name, 0, NULL);

  soup_server_message_set_status (message, bytes != NULL ? SOUP_STATUS_OK : SOUP_STATUS_NOT_FOUND,
                                  NULL);
  if (bytes == NULL)
    return;
  soup_message_headers_append (soup_server_message_get_response_headers (message), "Cache-Control",
                               "max-age=3600");
  soup_server_message_set_response (message, type, SOUP_MEMORY_COPY, g_bytes_get_data (bytes, NULL),
                                    g_bytes_get_size (bytes));
}

static void
serve_page (SoupServer *server,
            SoupServerMessage *message,
            const char *path,
            GHashTable *query,
            gpointer data)
{
  const char *header =
      soup_message_headers_get_one (soup_server_message_get_request_headers (message), "Cookie");
  g_autoptr (GHashTable) cookies = soup_header_parse_semi_param_list (header != NULL ? header : "");
  const char *basket = g_hash_table_lookup (cookies, "basket");
  g_autofree char *words =
      lanes_text_line (query != NULL ? g_hash_table_lookup (query, "q") : NULL, MAX_QUERY_CHARS);
  LanesShopPage page = lanes_shop_page_for (&(LanesShopVisit){
      .rival =
          g_str_equal (g_uri_get_host (soup_server_message_get_uri (message)), LANES_RIVAL_HOST),
      .path = path,
      .query = words,
      .basket = basket != NULL && basket[strspn (basket, G_CSET_a_2_z)] == '\0' ? basket : "",
      .is_a_person = g_hash_table_contains (cookies, "person"),
  });
  g_autofree char *cookie = page.cookie;

  if (cookie != NULL)
    {
      g_autofree char *line = g_strconcat (cookie, "; Path=/", NULL);

      soup_message_headers_append (soup_server_message_get_response_headers (message), "Set-Cookie",
                                   line);
    }

  soup_server_message_set_status (message,
                                  page.html != NULL ? SOUP_STATUS_OK : SOUP_STATUS_NOT_FOUND, NULL);
  if (page.html != NULL)
    soup_server_message_set_response (message, "text/html; charset=utf-8", SOUP_MEMORY_TAKE,
                                      page.html, strlen (page.html));
  else if (page.redirect != NULL)
    soup_server_message_set_redirect (message, SOUP_STATUS_SEE_OTHER, page.redirect);
}

/* No page takes a body, so none is kept. */
static void
drop_body (SoupServer *server, SoupServerMessage *message)
{
  lanes_excuse_leak (soup_server_message_get_socket (message));
  soup_message_body_set_accumulate (soup_server_message_get_request_body (message), FALSE);
}

static void
lanes_shop_init (LanesShop *self)
{
  self->server = soup_server_new (NULL, NULL);
  g_signal_connect (self->server, "request-started", G_CALLBACK (drop_body), NULL);
  soup_server_add_handler (self->server, NULL, serve_page, NULL, NULL);
  soup_server_add_handler (self->server, "/art", serve_file, (gpointer) "image/svg+xml", NULL);
  soup_server_add_handler (self->server, "/shop.css", serve_file, (gpointer) "text/css", NULL);
}

LanesShop *
lanes_shop_new (GError **error)
{
  g_autoptr (LanesShop) self = g_object_new (LANES_TYPE_SHOP, NULL);
  gboolean listens;

  lanes_excuse_leaks (TRUE);
  listens = soup_server_listen_local (self->server, 0, SOUP_SERVER_LISTEN_IPV4_ONLY, error);
  lanes_excuse_leaks (FALSE);
  return listens ? g_steal_pointer (&self) : NULL;
}

guint16
lanes_shop_get_port (LanesShop *self)
{
  GSList *uris = soup_server_get_uris (self->server);
  guint16 port = g_uri_get_port (uris->data);

  g_slist_free_full (uris, (GDestroyNotify) g_uri_unref);
  return port;
}
