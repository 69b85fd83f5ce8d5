/* The answers that come from the proxy itself, and from no server. */
#include "config.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-proxy-private.h"

static LANES_SUSPENDS void
reply (LanesConnection *self,
       const LanesRequest *request,
       const char *status,
       const char *type,
       const char *body)
{
  g_autofree char *line = g_strconcat ("HTTP/1.1 ", status, NULL);
  g_auto (LanesPairs) headers = { 0 };

  lanes_pairs_add (&headers, "Server", "Lanes");
  lanes_pairs_add (&headers, "Content-Type", type);
  lanes_pairs_take (&headers, g_strdup ("Content-Length"), g_strdup_printf ("%zu", strlen (body)));
  lanes_pairs_add (&headers, "Cache-Control", "no-store");
  lanes_pairs_add (&headers, "X-Content-Type-Options", "nosniff");
  lanes_pairs_add (&headers, "Connection", "close");
  if (lanes_message_write_head (self->client, line, &headers, NULL) &&
      (request == NULL || !g_str_equal (request->method, "HEAD")))
    lanes_peer_write (self->client, body, strlen (body), NULL);
}

/* @link_text may be NULL. */
static LANES_SUSPENDS void
reply_page (LanesConnection *self,
            const LanesRequest *request,
            const char *status,
            const char *text,
            const char *link,
            const char *link_text)
{
  g_autofree char *anchor =
      link_text ? g_markup_printf_escaped ("<p><a href=\"%s\">%s</a>", link, link_text) : NULL;
  g_autofree char *escaped = g_markup_escape_text (text, -1);
  /* The empty icon spares the gate a request for the real one. */
  g_autofree char *page = g_strconcat (
      "<!doctype html><title>Lanes</title><link rel=icon href=data:,>"
      "<body style='font: 1.1em sans-serif; margin: 1.5em; overflow-wrap: anywhere'><p>",
      escaped, anchor, NULL);

  reply (self, request, status, "text/html; charset=utf-8", page);
}

static const char *
choose_status (const LanesRequest *request, const GError *error)
{
  if (g_error_matches (error, LANES_ERROR, LANES_ERROR_DENIED))
    return "403 Forbidden";
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE))
    return "413 Content Too Large";
  if (g_error_matches (error, LANES_ERROR, LANES_ERROR_TIMED_OUT))
    return "504 Gateway Timeout";
  return request == NULL ? "400 Bad Request" : "502 Bad Gateway";
}

void
lanes_connection_refuse (LanesConnection *self, const LanesRequest *request, const GError *error)
{
  gboolean denied = g_error_matches (error, LANES_ERROR, LANES_ERROR_DENIED);
  g_autofree char *site = request ? lanes_destination_to_site (&request->url->destination) : NULL;
  g_autofree char *text = site && !denied ? g_strdup_printf (_ ("Lanes got no answer from %s. %s"),
                                                             site, error->message)
                                          : g_strdup (error->message);
  g_autofree char *line = g_strconcat (text, "\n", NULL);
  const char *status = choose_status (request, error);

  if (lanes_error_is_cancelled (error))
    return;
  if (request == NULL || request->sender == LANES_SENDER_PROGRAM)
    reply (self, request, status, "text/plain; charset=utf-8", line);
  else /* Following the link shows that the frame is in use, and that asks. */
    reply_page (self, request, status, text, "",
                denied && request->sender == LANES_SENDER_FRAME ? _ ("Ask to load this frame")
                                                                : NULL);
}

void
lanes_connection_serve_own (LanesConnection *self, const LanesRequest *request)
{
  LanesGate *gate = self->proxy->gate;

  if (g_str_equal (request->plain_path, "/ca.crt"))
    reply (self, request, "200 OK", "application/x-x509-ca-cert",
           lanes_authority_get_pem (self->proxy->authority));
  else if (!self->secure)
    reply_page (
        self, request, "200 OK",
        _ ("Install this certificate as a trusted authority, then open https://lanes.invalid/."),
        "/ca.crt", _ ("Download the certificate"));
  else
    {
      /* The lane can only make its gate stricter this way. */
      lanes_gate_set_destinations_only (gate, FALSE);
      reply_page (self, request, "200 OK",
                  _ ("The certificate is installed. Lanes now checks each request of this lane."),
                  NULL, NULL);
    }
}
