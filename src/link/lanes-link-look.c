#include "lanes-link-look.h"

#include "lanes-deadline.h"
#include "lanes-text.h"

#define MAX_ROLE_CHARS 40
#define MAX_LABEL_CHARS 300
#define MAX_URL_CHARS 2000
#define MAX_TEXT_CHARS 250000

/* A guest that does not answer must not hold the input back for ever. */
#define FIND_LIMIT_MS 30000

void
lanes_control_info_free (LanesControlInfo *self)
{
  g_free (self->role);
  g_free (self->label);
  g_free (self->page_url);
  g_free (self->form_method);
  g_free (self->form_url);
  g_free (self->form_body);
  g_free (self);
}

static int
get_pixels (JsonObject *reply, const char *name)
{
  gint64 value = lanes_json_get_int (reply, name, 0);

  return CLAMP (value, G_MININT16, G_MAXINT16);
}

static LanesControlInfo *
control_info_new (JsonObject *reply)
{
  LanesControlInfo *self = g_new (LanesControlInfo, 1);
  JsonObject *form = lanes_json_get_object (reply, "form");
  const char *page_url = lanes_json_get_string (reply, "page_url", NULL);

  *self = (LanesControlInfo){
    .role = lanes_text_line (lanes_json_get_string (reply, "role", NULL), MAX_ROLE_CHARS),
    .label = lanes_text_line (lanes_json_get_string (reply, "label", NULL), MAX_LABEL_CHARS),
    .bounds = { get_pixels (reply, "x"), get_pixels (reply, "y"), get_pixels (reply, "width"),
                get_pixels (reply, "height") },
    .page_url = page_url ? lanes_text_line (page_url, MAX_URL_CHARS) : NULL,
  };

  if (form)
    {
      self->form_method = g_strdup (
          g_str_equal (lanes_json_get_string (form, "method", ""), "GET") ? "GET" : "POST");
      self->form_url = g_strdup (lanes_json_get_string (form, "url", NULL));
      self->form_body = g_strdup (lanes_json_get_string (form, "body", NULL));
    }
  return self;
}

LanesControlInfo *
lanes_link_find_control (LanesLink *self,
                         LanesActivation activation,
                         int x,
                         int y,
                         GCancellable *cancellable)
{
  g_autoptr (GCancellable) limit = lanes_deadline_new (cancellable, FIND_LIMIT_MS);
  g_autoptr (JsonObject) arguments = json_object_new ();
  g_autoptr (JsonObject) reply = NULL;

  json_object_set_int_member (arguments, "x", x);
  json_object_set_int_member (arguments, "y", y);
  if (activation != LANES_ACTIVATION_CLICK)
    json_object_set_string_member (arguments, "key",
                                   activation == LANES_ACTIVATION_ENTER ? "enter" : "space");

  reply = lanes_link_ask (self, "target", arguments, limit, NULL);
  return lanes_json_get_string (reply, "role", NULL) ? control_info_new (reply) : NULL;
}

LANES_SUSPENDS static char *
ask_for_text (LanesLink *self,
              const char *name,
              JsonObject *arguments,
              GCancellable *cancellable,
              GError **error)
{
  g_autoptr (JsonObject) reply = lanes_link_ask (self, name, arguments, cancellable, error);

  return reply ? g_strchomp (
                     lanes_text_block (lanes_json_get_string (reply, "text", NULL), MAX_TEXT_CHARS))
               : NULL;
}

char *
lanes_link_read_screen (LanesLink *self,
                        const char *ref,
                        guint depth,
                        GCancellable *cancellable,
                        GError **error)
{
  g_autoptr (JsonObject) arguments = json_object_new ();

  lanes_json_set_text (arguments, "ref", ref);
  json_object_set_int_member (arguments, "depth", depth);
  return ask_for_text (self, "outline", arguments, cancellable, error);
}

gboolean
lanes_link_locate (LanesLink *self,
                   const char *ref,
                   int *x,
                   int *y,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (JsonObject) arguments = json_object_new ();
  g_autoptr (JsonObject) reply = NULL;

  lanes_json_set_text (arguments, "ref", ref);
  reply = lanes_link_ask (self, "locate", arguments, cancellable, error);
  *x = get_pixels (reply, "x");
  *y = get_pixels (reply, "y");
  return reply != NULL;
}

char *
lanes_link_take_browser_log (LanesLink *self, GCancellable *cancellable, GError **error)
{
  return ask_for_text (self, "browser-log", NULL, cancellable, error);
}
