#include "config.h"

#include "lanes-devtools.h"

#include "lanes-condition.h"
#include "lanes-error.h"
#include "lanes-stream.h"

#include <glib/gi18n.h>

#define READ_SIZE 65536
#define SESSION_MEMBER ",\"sessionId\":\""
#define SESSION_ID_LENGTH 32

/* Far from those of outside clients, since some errors come back without their session. */
#define FIRST_ID (1 << 30)

struct _LanesDevtools
{
  GObject parent_instance;

  GIOStream *pipe;
  GString *unsent;
  GHashTable *calls; /* Call by id */
  GHashTable *loans; /* Loan by session */
  int last_id;
  LanesCondition changed;
  GCancellable *closed;
};

typedef struct
{
  const char *session;
  JsonObject *reply;
  gboolean orphaned;
} Call;

typedef struct
{
  LanesDevtoolsBorrower func;
  gpointer data;
} Loan;

static guint event_signal;

G_DEFINE_FINAL_TYPE (LanesDevtools, lanes_devtools, G_TYPE_OBJECT)

static void
lanes_devtools_finalize (GObject *object)
{
  LanesDevtools *self = LANES_DEVTOOLS (object);

  g_object_unref (self->pipe);
  g_object_unref (self->closed);
  g_string_free (self->unsent, TRUE);
  g_hash_table_unref (self->calls);
  g_hash_table_unref (self->loans);
  G_OBJECT_CLASS (lanes_devtools_parent_class)->finalize (object);
}

static void
lanes_devtools_class_init (LanesDevtoolsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_devtools_finalize;
  event_signal =
      g_signal_new ("event", LANES_TYPE_DEVTOOLS, G_SIGNAL_RUN_LAST | G_SIGNAL_DETAILED, 0, NULL,
                    NULL, NULL, G_TYPE_NONE, 3, G_TYPE_STRING, G_TYPE_STRING, JSON_TYPE_OBJECT);
}

static void
lanes_devtools_init (LanesDevtools *self)
{
  self->unsent = g_string_new (NULL);
  self->calls = g_hash_table_new (NULL, NULL);
  self->closed = g_cancellable_new ();
  self->loans = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

/* Chromium never answers the calls of a session that has ended. */
static void
orphan_call (gpointer id, gpointer data, gpointer session)
{
  Call *call = data;

  call->orphaned |= g_strcmp0 (call->session, session) == 0;
}

/* The code unit that the escape at @text stands for, or -1 if there is none. */
static int
read_escape (const char *text)
{
  int unit = 0;

  if (text[0] != '\\' || text[1] != 'u')
    return -1;
  for (int i = 2; i < 6; i++)
    {
      if (!g_ascii_isxdigit (text[i]))
        return -1;
      unit = unit << 4 | g_ascii_xdigit_value (text[i]);
    }
  return unit;
}

/* A page's strings may hold zeros and halves of surrogate pairs, which UTF-8 text cannot. */
static char *
mend_escapes (char *json)
{
  static const char replacement[] = { 'f', 'f', 'f', 'd' };

  for (char *p = json; (p = strchr (p, '\\')) && p[1]; p += 2)
    {
      int unit = read_escape (p);

      if ((unit & ~0x3ff) == 0xd800 && (read_escape (p + 6) & ~0x3ff) == 0xdc00)
        p += 6;
      else if (unit == 0 || (unit & ~0x7ff) == 0xd800)
        memcpy (p + 2, replacement, sizeof replacement);
    }
  return json;
}

static void
receive (LanesDevtools *self, char *text, gsize length)
{
  g_autoptr (JsonObject) message = lanes_json_parse_object (mend_escapes (text), length, NULL);
  const char *method = lanes_json_get_string (message, "method", NULL);
  JsonObject *params = lanes_json_get_object (message, "params");
  Call *call =
      g_hash_table_lookup (self->calls, GINT_TO_POINTER (lanes_json_get_int (message, "id", 0)));

  if (call && !call->reply)
    call->reply = json_object_ref (message);
  if (g_strcmp0 (method, "Target.detachedFromTarget") == 0)
    g_hash_table_foreach (self->calls, orphan_call,
                          (gpointer) lanes_json_get_string (params, "sessionId", ""));
  if (method)
    g_signal_emit (self, event_signal, g_quark_try_string (method), method,
                   lanes_json_get_string (message, "sessionId", NULL), params);
}

/* Such a message is not parsed: it may be huge, and is none of the guest's business. */
static gboolean
pass_to_borrower (LanesDevtools *self, const GString *text)
{
  gsize tail = strlen (SESSION_MEMBER) + SESSION_ID_LENGTH + strlen ("\"}");
  g_autofree char *session = NULL;
  Loan *loan;

  if (text->len < tail || !g_str_has_prefix (text->str + text->len - tail, SESSION_MEMBER))
    return FALSE;

  session = g_strndup (text->str + text->len - tail + strlen (SESSION_MEMBER), SESSION_ID_LENGTH);
  if (!(loan = g_hash_table_lookup (self->loans, session)))
    return FALSE;
  loan->func (session, text->str, text->len - tail, loan->data);
  return TRUE;
}

LANES_SUSPENDS static void
read_messages (LanesDevtools *self)
{
  g_autofree char *buffer = g_malloc (READ_SIZE);
  g_autoptr (GString) partial = g_string_new (NULL);
  gssize count;

  while ((count = lanes_stream_read (g_io_stream_get_input_stream (self->pipe), buffer, READ_SIZE,
                                     NULL, NULL)) > 0)
    {
      const char *start = buffer;
      const char *end;

      for (; (end = memchr (start, '\0', buffer + count - start)); start = end + 1)
        {
          g_autoptr (GString) whole = g_string_append_len (partial, start, end - start);

          partial = g_string_new (NULL);
          if (!pass_to_borrower (self, whole))
            receive (self, whole->str, whole->len);
        }
      g_string_append_len (partial, start, buffer + count - start);
      lanes_condition_broadcast (&self->changed);
    }

  g_cancellable_cancel (self->closed);
  lanes_condition_broadcast (&self->changed);
}

LANES_SUSPENDS static void
write_messages (LanesDevtools *self)
{
  while (!g_cancellable_is_cancelled (self->closed))
    if (self->unsent->len == 0)
      lanes_condition_wait (&self->changed, NULL, NULL);
    else
      {
        g_autoptr (GString) bytes = self->unsent;

        self->unsent = g_string_new (NULL);
        lanes_stream_write (g_io_stream_get_output_stream (self->pipe), bytes->str, bytes->len,
                            self->closed, NULL);
      }
}

LanesDevtools *
lanes_devtools_new (GIOStream *pipe)
{
  LanesDevtools *self = g_object_new (LANES_TYPE_DEVTOOLS, NULL);

  self->pipe = g_object_ref (pipe);
  lanes_fiber_spawn_for (self, read_messages);
  lanes_fiber_spawn_for (self, write_messages);
  return self;
}

static void
queue_message (LanesDevtools *self, JsonObject *message)
{
  g_autofree char *text = lanes_json_print_object (message);

  g_string_append_len (self->unsent, text, strlen (text) + 1);
  lanes_condition_broadcast (&self->changed);
}

void
lanes_devtools_send (LanesDevtools *self, const char *session, const char *method, GVariant *params)
{
  g_autoptr (GVariant) owned = params ? g_variant_ref_sink (params) : NULL;
  g_autoptr (JsonObject) message = json_object_new ();

  self->last_id = FIRST_ID + (self->last_id + 1) % (FIRST_ID / 2);
  json_object_set_int_member (message, "id", self->last_id);
  lanes_json_set_text (message, "method", method);
  lanes_json_set_text (message, "sessionId", session);
  if (owned)
    json_object_set_member (message, "params", json_gvariant_serialize (owned));

  queue_message (self, message);
}

static JsonObject *
unwrap (JsonObject *reply, GError **error)
{
  JsonObject *result = lanes_json_get_object (reply, "result");

  if (result)
    return json_object_ref (result);

  if (reply)
    lanes_fail (error, LANES_ERROR_FAILED, _ ("The browser says: %s"),
                lanes_json_get_string (lanes_json_get_object (reply, "error"), "message", ""));
  else
    lanes_fail (error, LANES_ERROR_FAILED,
                _ ("The browser or its tab closed. Look at the screen and try again."));
  return NULL;
}

JsonObject *
lanes_devtools_call (LanesDevtools *self,
                     const char *session,
                     const char *method,
                     GVariant *params,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (LanesDevtools) held = g_object_ref (self);
  g_autofree char *own_session = g_strdup (session);
  g_autoptr (JsonObject) reply = NULL;
  Call call = { own_session };
  gboolean waiting = TRUE;
  gpointer id;

  lanes_devtools_send (held, session, method, params);
  id = GINT_TO_POINTER (held->last_id);
  g_hash_table_insert (held->calls, id, &call);
  while (waiting && !call.reply && !call.orphaned && !g_cancellable_is_cancelled (held->closed))
    waiting = lanes_condition_wait (&held->changed, cancellable, error);
  g_hash_table_remove (held->calls, id);

  reply = call.reply;
  return waiting ? unwrap (reply, error) : NULL;
}

GCancellable *
lanes_devtools_get_closed (LanesDevtools *self)
{
  return self->closed;
}

void
lanes_devtools_lend (LanesDevtools *self,
                     const char *session,
                     LanesDevtoolsBorrower func,
                     gpointer data)
{
  Loan loan = { func, data };

  g_hash_table_insert (self->loans, g_strdup (session), g_memdup2 (&loan, sizeof loan));
}

static gboolean
is_lent_to (gpointer session, gpointer loan, gpointer data)
{
  return loan && ((Loan *) loan)->data == data;
}

void
lanes_devtools_take_back (LanesDevtools *self, const char *session, gpointer data)
{
  if (!session)
    g_hash_table_foreach_remove (self->loans, is_lent_to, data);
  else if (is_lent_to (NULL, g_hash_table_lookup (self->loans, session), data))
    g_hash_table_remove (self->loans, session);
}

gboolean
lanes_devtools_forward (LanesDevtools *self, JsonObject *command, gpointer data)
{
  if (!is_lent_to (
          NULL, g_hash_table_lookup (self->loans, lanes_json_get_string (command, "sessionId", "")),
          data))
    return FALSE;

  queue_message (self, command);
  return TRUE;
}
