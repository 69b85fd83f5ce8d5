#include "config.h"

#include <glib/gi18n.h>
#include <llhttp.h>

#include "lanes-error.h"
#include "lanes-http-message.h"

#define MAX_HEAD (256 * 1024)
#define MAX_HEADERS 500

struct _LanesParser
{
  llhttp_t llhttp;
  LanesPeer *peer;
  GString *name;
  GString *value;
  GByteArray *piece;
  gboolean has_head;
  gboolean complete;
};

static const char *const hop_by_hop[] = {
  "Connection",
  "Keep-Alive",
  "Proxy-Authenticate",
  "Proxy-Authorization",
  "Proxy-Connection",
  "TE",
  "Trailer",
  "Transfer-Encoding",
  "Upgrade",
  "HTTP2-Settings",
};

static LanesParser *
get_parser (llhttp_t *llhttp)
{
  return ((LanesMessage *) llhttp->data)->parser;
}

/* Trailers arrive through the same callbacks as headers, and are dropped. */
static int
append (llhttp_t *llhttp, GString *text, const char *at, size_t length)
{
  for (size_t i = 0; i < length; i++)
    if (g_ascii_iscntrl (at[i]) && at[i] != '\t')
      return -1;
  if (!get_parser (llhttp)->has_head)
    g_string_append_len (text, at, length);
  return 0;
}

static int
on_text (llhttp_t *llhttp, const char *at, size_t length)
{
  return append (llhttp, ((LanesMessage *) llhttp->data)->text, at, length);
}

static int
on_name (llhttp_t *llhttp, const char *at, size_t length)
{
  return memchr (at, ' ', length) ? -1 : append (llhttp, get_parser (llhttp)->name, at, length);
}

static int
on_value (llhttp_t *llhttp, const char *at, size_t length)
{
  return append (llhttp, get_parser (llhttp)->value, at, length);
}

static int
on_header (llhttp_t *llhttp)
{
  LanesMessage *self = llhttp->data;

  if (self->parser->has_head)
    return 0;
  lanes_pairs_add (&self->headers, self->parser->name->str, g_strstrip (self->parser->value->str));
  g_string_truncate (self->parser->name, 0);
  g_string_truncate (self->parser->value, 0);
  return self->headers.length > MAX_HEADERS ? -1 : 0;
}

static int
on_head (llhttp_t *llhttp)
{
  get_parser (llhttp)->has_head = TRUE;
  return HPE_PAUSED;
}

static int
on_body (llhttp_t *llhttp, const char *at, size_t length)
{
  g_byte_array_append (get_parser (llhttp)->piece, (const guint8 *) at, length);
  return 0;
}

static int
on_complete (llhttp_t *llhttp)
{
  get_parser (llhttp)->complete = TRUE;
  return HPE_PAUSED;
}

static const llhttp_settings_t settings = {
  .on_url = on_text,
  .on_status = on_text,
  .on_header_field = on_name,
  .on_header_value = on_value,
  .on_header_value_complete = on_header,
  .on_headers_complete = on_head,
  .on_body = on_body,
  .on_message_complete = on_complete,
};

void
lanes_message_free (LanesMessage *self)
{
  g_string_free (self->parser->name, TRUE);
  g_string_free (self->parser->value, TRUE);
  g_byte_array_unref (self->parser->piece);
  g_free (self->parser);
  g_string_free (self->text, TRUE);
  lanes_pairs_clear (&self->headers);
  g_free (self);
}

static gboolean
refuse (const char *reason, GError **error)
{
  return lanes_fail (error, LANES_ERROR_INVALID, _ ("This is not unambiguous HTTP/1.1: %s"),
                     reason);
}

/* Parses what has arrived, up to the end of the head or of the message. */
static LANES_SUSPENDS gboolean
advance (LanesParser *parser, gsize *used, GError **error)
{
  const char *data = lanes_peer_peek (parser->peer, 1, used, error);
  llhttp_errno_t result;

  if (data == NULL)
    return FALSE;
  if (*used == 0)
    {
      llhttp_finish (&parser->llhttp);
      if (!parser->complete)
        g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED,
                             _ ("The connection closed too early."));
      return parser->complete;
    }

  result = llhttp_execute (&parser->llhttp, data, *used);
  if (result == HPE_PAUSED)
    {
      *used = llhttp_get_error_pos (&parser->llhttp) - data;
      llhttp_resume (&parser->llhttp);
    }
  else if (result != HPE_OK)
    return refuse (llhttp_get_error_reason (&parser->llhttp), error);
  lanes_peer_consume (parser->peer, *used);
  return TRUE;
}

static gboolean
read_framing (LanesMessage *self, GError **error)
{
  llhttp_t *llhttp = &self->parser->llhttp;
  guint n_codings = lanes_pairs_count (&self->headers, "Transfer-Encoding");
  guint n_lengths = lanes_pairs_count (&self->headers, "Content-Length");

  self->is_old = llhttp->http_minor == 0;
  self->keep_alive = !self->is_old && llhttp_should_keep_alive (llhttp);
  if (llhttp->http_major != 1)
    return refuse (_ ("it has another version"), error);
  if (n_codings + n_lengths > 1)
    return refuse (_ ("it gives its length twice"), error);
  if (n_codings > 0 &&
      (self->is_old || !lanes_pairs_has (&self->headers, "Transfer-Encoding", "chunked") ||
       !(llhttp->flags & F_CHUNKED)))
    return refuse (_ ("its transfer coding is not plain “chunked”"), error);
  if (n_lengths > 0 && (!(llhttp->flags & F_CONTENT_LENGTH) || llhttp->content_length > G_MAXINT64))
    return refuse (_ ("its length is not valid"), error);

  if (n_lengths > 0)
    self->length = llhttp->content_length;
  else
    self->length = n_codings > 0 || llhttp->type == HTTP_RESPONSE ? -1 : 0;
  return TRUE;
}

static LANES_SUSPENDS LanesMessage *
read_head (LanesPeer *peer, llhttp_type_t type, GError **error)
{
  g_autoptr (LanesMessage) self = g_new0 (LanesMessage, 1);
  LanesParser *parser = self->parser = g_new0 (LanesParser, 1);
  gsize used;

  self->text = g_string_new (NULL);
  parser->peer = peer;
  parser->name = g_string_new (NULL);
  parser->value = g_string_new (NULL);
  parser->piece = g_byte_array_new ();
  llhttp_init (&parser->llhttp, type, &settings);
  parser->llhttp.data = self;

  for (gsize total = 0; !parser->has_head; total += used)
    if (total > MAX_HEAD ? !refuse (_ ("its head is larger than 256 KB"), error)
                         : !advance (parser, &used, error))
      return NULL;
  return read_framing (self, error) ? g_steal_pointer (&self) : NULL;
}

LanesMessage *
lanes_message_read_request (LanesPeer *peer, GError **error)
{
  g_autoptr (LanesMessage) self = read_head (peer, HTTP_REQUEST, error);

  if (self == NULL)
    return NULL;
  self->method = llhttp_method_name (self->parser->llhttp.method);

  /* Llhttp ends such a message at its head, whatever length it gives. */
  if (self->parser->llhttp.method == HTTP_CONNECT && self->length != 0)
    {
      lanes_fail (error, LANES_ERROR_INVALID,
                  _ ("CONNECT can have no body, and cannot be nested."));
      return NULL;
    }
  return g_steal_pointer (&self);
}

LanesMessage *
lanes_message_read_response (LanesPeer *peer, const char *method, GError **error)
{
  LanesMessage *self = read_head (peer, HTTP_RESPONSE, error);

  if (self == NULL)
    return NULL;
  self->status = self->parser->llhttp.status_code;
  if (self->status < 200 || self->status == 204 || self->status == 304 ||
      g_str_equal (method, "HEAD"))
    self->length = 0;
  return self;
}

GByteArray *
lanes_message_read_body (LanesMessage *self, GError **error)
{
  LanesParser *parser = self->parser;
  gsize used;

  g_byte_array_set_size (parser->piece, 0);
  while (self->length != 0 && !parser->complete && parser->piece->len == 0)
    if (!advance (parser, &used, error))
      return NULL;
  return parser->piece;
}

void
lanes_message_strip (LanesMessage *self)
{
  g_auto (GStrv) named =
      g_strsplit (lanes_pairs_get (&self->headers, "Connection") ?: "", ",", MAX_HEADERS);

  for (char **name = named; *name != NULL; name++)
    if (g_ascii_strcasecmp (g_strstrip (*name), "Content-Length") != 0)
      lanes_pairs_remove (&self->headers, *name);
  for (gsize i = 0; i < G_N_ELEMENTS (hop_by_hop); i++)
    lanes_pairs_remove (&self->headers, hop_by_hop[i]);
}

gboolean
lanes_message_write_head (LanesPeer *peer,
                          const char *first_line,
                          const LanesPairs *headers,
                          GError **error)
{
  g_autoptr (GString) head = g_string_new (first_line);

  for (guint i = 0; i < headers->length; i++)
    g_string_append_printf (head, "\r\n%s: %s", headers->items[i].name, headers->items[i].value);
  g_string_append (head, "\r\n\r\n");
  return lanes_peer_write (peer, head->str, head->len, error);
}
