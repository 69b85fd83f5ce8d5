#include "config.h"

#include <glib/gi18n.h>
#include <gnutls/x509.h>

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-gate-traffic.h"
#include "lanes-peer.h"
#include "lanes-readiness.h"

#define READ_SIZE (16 * 1024)
#define BUFFER_SIZE (64 * 1024)
#define HANDSHAKE_TIME_LIMIT_MS (120 * 1000)

struct _LanesPeer
{
  GIOStream *stream;
  GPollableInputStream *input;
  GPollableOutputStream *output;
  LanesGate *gate;
  GCancellable *cancellable;

  GByteArray *buffer;
  gboolean ended;
  GError *failure; /* why it ended, unless that was in good order */
  GSource *watch;

  gnutls_session_t tls;
  gnutls_certificate_credentials_t credentials;
  GByteArray *early; /* read before TLS started, and part of its handshake */
};

LanesPeer *
lanes_peer_new (GIOStream *stream, LanesGate *gate, GCancellable *cancellable)
{
  LanesPeer *self = g_new0 (LanesPeer, 1);

  self->stream = g_object_ref (stream);
  self->input = G_POLLABLE_INPUT_STREAM (g_io_stream_get_input_stream (stream));
  self->output = G_POLLABLE_OUTPUT_STREAM (g_io_stream_get_output_stream (stream));
  self->gate = g_object_ref (gate);
  self->cancellable = g_object_ref (cancellable);
  self->buffer = g_byte_array_new ();
  self->early = g_byte_array_new ();
  return self;
}

void
lanes_peer_free (LanesPeer *self)
{
  lanes_peer_watch (self, FALSE);
  /* A connection that was cut must not look as if it had ended in good order. */
  if (self->tls != NULL && !g_cancellable_is_cancelled (self->cancellable))
    gnutls_bye (self->tls, GNUTLS_SHUT_WR);
  g_clear_pointer (&self->tls, gnutls_deinit);
  g_clear_pointer (&self->credentials, gnutls_certificate_free_credentials);
  g_io_stream_close_async (self->stream, G_PRIORITY_DEFAULT, NULL, NULL, NULL);
  g_object_unref (self->stream);
  g_object_unref (self->gate);
  g_object_unref (self->cancellable);
  g_byte_array_unref (self->buffer);
  g_byte_array_unref (self->early);
  g_clear_error (&self->failure);
  g_free (self);
}

/* Both directions report as GnuTLS's transport does: a count, or -1 and errno. */
static ssize_t
with_errno (gssize count, GError *error)
{
  int code = g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK) ? EAGAIN : EIO;

  g_clear_error (&error);
  errno = code;
  return count;
}

static ssize_t
pull (gnutls_transport_ptr_t data, void *buffer, size_t size)
{
  LanesPeer *self = data;
  GError *error = NULL;
  gssize count = MIN (size, self->early->len);

  if (count > 0)
    {
      memcpy (buffer, self->early->data, count);
      g_byte_array_remove_range (self->early, 0, count);
      return count;
    }
  count = g_pollable_input_stream_read_nonblocking (self->input, buffer, size, NULL, &error);
  return with_errno (count, error);
}

static ssize_t
push (gnutls_transport_ptr_t data, const void *buffer, size_t size)
{
  LanesPeer *self = data;
  GError *error = NULL;
  gssize count =
      g_pollable_output_stream_write_nonblocking (self->output, buffer, size, NULL, &error);

  return with_errno (count, error);
}

static LANES_SUSPENDS gboolean
wait_for (LanesPeer *self, gboolean writing, GCancellable *cancellable, GError **error)
{
  return writing ? lanes_wait_for_output (self->output, cancellable, error)
                 : lanes_wait_for_input (self->input, cancellable, error);
}

static gboolean
would_block (LanesPeer *self, gssize result)
{
  return result < 0 && (self->tls ? !gnutls_error_is_fatal (result) : errno == EAGAIN);
}

static gboolean
fail_broken (GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE, _ ("The connection broke."));
  return FALSE;
}

static void
read_available (LanesPeer *self)
{
  while (!self->ended && self->buffer->len < BUFFER_SIZE)
    {
      guint8 data[READ_SIZE];
      gssize count = self->tls ? gnutls_record_recv (self->tls, data, sizeof data)
                               : pull (self, data, sizeof data);

      if (would_block (self, count))
        return;
      if (count > 0)
        g_byte_array_append (self->buffer, data, count);
      self->ended = count <= 0;
      /* Many servers close without TLS's farewell. HTTP's own framing shows a cut. */
      if (count < 0 && count != GNUTLS_E_PREMATURE_TERMINATION)
        fail_broken (&self->failure);
    }
}

const char *
lanes_peer_peek (LanesPeer *self, gsize least, gsize *size, GError **error)
{
  /* A stream that is always ready must not keep the main loop to itself. */
  if (self->buffer->len < least)
    lanes_fiber_take_turns ();
  while (self->buffer->len < least && !self->ended)
    {
      read_available (self);
      if (self->buffer->len < least && !self->ended &&
          !(self->tls && gnutls_record_check_pending (self->tls)) &&
          !wait_for (self, FALSE, self->cancellable, error))
        return NULL;
    }
  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return NULL;
  if (self->buffer->len < least && self->failure != NULL)
    {
      g_propagate_error (error, g_error_copy (self->failure));
      return NULL;
    }
  *size = self->buffer->len;
  return *size > 0 ? (const char *) self->buffer->data : "";
}

void
lanes_peer_consume (LanesPeer *self, gsize size)
{
  g_byte_array_remove_range (self->buffer, 0, size);
}

gboolean
lanes_peer_write (LanesPeer *self, const void *data, gsize size, GError **error)
{
  const char *next = data;

  for (guint n_writes = 1; size > 0; n_writes++)
    {
      gsize part = MIN (size, BUFFER_SIZE);
      gssize count;

      if (n_writes % 16 == 0)
        lanes_fiber_yield ();
      if (!lanes_gate_wait_open (self->gate, self->cancellable, error))
        return FALSE;
      count = self->tls ? gnutls_record_send (self->tls, next, part) : push (self, next, part);
      if (count >= 0)
        {
          next += count;
          size -= count;
        }
      else if (!would_block (self, count))
        return fail_broken (error);
      else if (!wait_for (self, TRUE, self->cancellable, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
has_ended (LanesPeer *self)
{
  read_available (self);
  /* With a full buffer, an end could no longer be seen. */
  return self->ended || self->buffer->len >= BUFFER_SIZE;
}

gboolean
lanes_peer_is_idle (LanesPeer *self)
{
  return !has_ended (self) && self->buffer->len == 0;
}

static gboolean
on_watched (GObject *stream, gpointer data)
{
  LanesPeer *self = data;

  if (!has_ended (self))
    return G_SOURCE_CONTINUE;
  g_cancellable_cancel (self->cancellable);
  return G_SOURCE_REMOVE;
}

void
lanes_peer_watch (LanesPeer *self, gboolean watch)
{
  if (self->watch != NULL)
    g_source_destroy (self->watch);
  g_clear_pointer (&self->watch, g_source_unref);
  if (!watch || on_watched (NULL, self) == G_SOURCE_REMOVE)
    return;
  self->watch = g_pollable_input_stream_create_source (self->input, NULL);
  g_source_set_callback (self->watch, G_SOURCE_FUNC (on_watched), self, NULL);
  g_source_attach (self->watch, NULL);
}

static gboolean
check_tls (int result, GError **error)
{
  return result >= 0 ||
         lanes_fail (error, LANES_ERROR_FAILED, _ ("TLS failed: %s"), gnutls_strerror (result));
}

static gboolean
start_tls (LanesPeer *self,
           guint role,
           gnutls_certificate_credentials_t credentials,
           GError **error)
{
  static const gnutls_datum_t protocol = { (guchar *) "http/1.1", 8 };

  g_byte_array_append (self->early, self->buffer->data, self->buffer->len);
  g_byte_array_set_size (self->buffer, 0);
  if (!check_tls (gnutls_init (&self->tls, role | GNUTLS_NONBLOCK | GNUTLS_NO_TICKETS), error))
    return FALSE;
  gnutls_transport_set_ptr (self->tls, self);
  gnutls_transport_set_pull_function (self->tls, pull);
  gnutls_transport_set_push_function (self->tls, push);
  gnutls_handshake_set_timeout (self->tls, 0);
  return check_tls (
             gnutls_set_default_priority_append (self->tls, "-VERS-TLS1.0:-VERS-TLS1.1", NULL, 0),
             error) &&
         check_tls (gnutls_credentials_set (self->tls, GNUTLS_CRD_CERTIFICATE, credentials),
                    error) &&
         check_tls (gnutls_alpn_set_protocols (self->tls, &protocol, 1, 0), error);
}

static LANES_SUSPENDS gboolean
shake_hands (LanesPeer *self, GError **error)
{
  g_autoptr (GCancellable) deadline =
      lanes_deadline_new (self->cancellable, HANDSHAKE_TIME_LIMIT_MS);
  int result;

  while (would_block (self, result = gnutls_handshake (self->tls)))
    {
      gboolean writing = gnutls_record_get_direction (self->tls);

      if ((writing || self->early->len == 0) && !wait_for (self, writing, deadline, error))
        return lanes_deadline_explain (deadline, error, _ ("The TLS handshake took too long."));
    }
  return check_tls (result, error);
}

gboolean
lanes_peer_accept_tls (LanesPeer *self,
                       gnutls_certificate_credentials_t credentials,
                       char **name,
                       GError **error)
{
  char text[256];
  gsize size = sizeof text;
  guint type;

  self->credentials = credentials;
  if (!start_tls (self, GNUTLS_SERVER, credentials, error) || !shake_hands (self, error))
    return FALSE;
  *name = gnutls_server_name_get (self->tls, text, &size, &type, 0) == 0 ? g_strndup (text, size)
                                                                         : NULL;
  return TRUE;
}

static gboolean
verify (LanesPeer *self,
        const char *host,
        const gnutls_certificate_credentials_t *trust,
        GError **error)
{
  gnutls_typed_vdata_st demands[] = {
    { GNUTLS_DT_DNS_HOSTNAME, (guchar *) host },
    { GNUTLS_DT_KEY_PURPOSE_OID, (guchar *) GNUTLS_KP_TLS_WWW_SERVER },
  };
  guint status = GNUTLS_CERT_INVALID;
  const char *problem = _ ("It is not signed by a trusted authority; --trust-ca adds one.");

  for (; *trust != NULL; trust++)
    {
      if (!check_tls (gnutls_credentials_set (self->tls, GNUTLS_CRD_CERTIFICATE, *trust), error) ||
          !check_tls (
              gnutls_certificate_verify_peers (self->tls, demands, G_N_ELEMENTS (demands), &status),
              error))
        return FALSE;
      if (status == 0)
        return TRUE;
      if (status & (GNUTLS_CERT_EXPIRED | GNUTLS_CERT_NOT_ACTIVATED | GNUTLS_CERT_REVOKED))
        problem = _ ("It has expired, was revoked or is not valid yet.");
      else if (status & GNUTLS_CERT_UNEXPECTED_OWNER)
        problem = _ ("It is for another name.");
    }
  return lanes_fail (error, LANES_ERROR_FAILED, _ ("The server’s certificate was refused. %s"),
                     problem);
}

gboolean
lanes_peer_connect_tls (LanesPeer *self,
                        const char *host,
                        const gnutls_certificate_credentials_t *trust,
                        GError **error)
{
  return start_tls (self, GNUTLS_CLIENT, trust[0], error) &&
         (g_hostname_is_ip_address (host) ||
          check_tls (gnutls_server_name_set (self->tls, GNUTLS_NAME_DNS, host, strlen (host)),
                     error)) &&
         shake_hands (self, error) && verify (self, host, trust, error);
}
