#include "lanes-reply.h"

#include <math.h>

#define MAX_NUMBER 1e6

static void
free_action (gpointer data)
{
  LanesModelAction *action = data;

  g_free (action->tool);
  json_object_unref (action->arguments);
  g_free (action);
}

static void
free_call (gpointer data)
{
  LanesModelCall *call = data;

  json_object_unref (call->source);
  g_ptr_array_unref (call->actions);
  g_free (call->problem);
  g_free (call->safety_check);
  g_string_free (call->text, TRUE);
  g_bytes_unref (call->picture);
  g_free (call);
}

LanesReply *
lanes_reply_new (void)
{
  LanesReply *self = g_new0 (LanesReply, 1);

  self->text = g_string_new (NULL);
  self->calls = g_ptr_array_new_with_free_func (free_call);
  return self;
}

void
lanes_reply_free (LanesReply *self)
{
  g_string_free (self->text, TRUE);
  g_ptr_array_unref (self->calls);
  g_free (self);
}

void
lanes_reply_add_text (LanesReply *self, const char *text)
{
  if (text != NULL && *text != '\0')
    g_string_append_printf (self->text, "%s%s", self->text->len > 0 ? "\n" : "", text);
}

LanesModelCall *
lanes_reply_add_call (LanesReply *self, JsonObject *source)
{
  LanesModelCall *call = g_new0 (LanesModelCall, 1);

  call->source = json_object_ref (source);
  call->actions = g_ptr_array_new_with_free_func (free_action);
  call->text = g_string_new (NULL);
  g_ptr_array_add (self->calls, call);
  return call;
}

void
lanes_model_call_add (LanesModelCall *self, const char *tool, JsonNode *arguments)
{
  LanesModelAction *action = g_new0 (LanesModelAction, 1);

  action->tool = g_strdup (tool);
  action->arguments = arguments != NULL ? json_node_dup_object (arguments) : json_object_new ();
  g_clear_pointer (&arguments, json_node_unref);
  g_ptr_array_add (self->actions, action);
}

gboolean
lanes_model_call_add_encoded (LanesModelCall *self, const char *tool, const char *arguments)
{
  g_autoptr (JsonObject) object =
      lanes_json_parse_object (*arguments != '\0' ? arguments : "{}", -1, NULL);

  if (object == NULL)
    lanes_model_call_refuse (self, "The arguments are not a valid JSON object.");
  else
    lanes_model_call_add (self, tool, lanes_json_share_object (object));
  return object != NULL;
}

void
lanes_model_call_refuse (LanesModelCall *self, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  if (self->problem == NULL)
    self->problem = g_strdup_vprintf (format, arguments);
  va_end (arguments);
}

double
lanes_model_call_need_number (LanesModelCall *self, JsonNode *node, const char *name)
{
  double number = NAN;

  if (node != NULL && lanes_json_holds_number (node))
    number = json_node_get_double (node);
  else if (node != NULL && lanes_json_holds_string (node))
    {
      const char *text = json_node_get_string (node);
      char *end;
      double parsed = g_ascii_strtod (text, &end);

      if (end != text && *end == '\0')
        number = parsed;
    }

  if (fabs (number) <= MAX_NUMBER)
    return number;
  lanes_model_call_refuse (self, "\"%s\" is missing, or is not a usable number.", name);
  return 0;
}

double
lanes_model_call_need_member (LanesModelCall *self, JsonObject *object, const char *name)
{
  return lanes_model_call_need_number (
      self, object != NULL ? json_object_get_member (object, name) : NULL, name);
}

guint64
lanes_usage_read (JsonObject *usage, const char *name)
{
  gint64 count = lanes_json_get_int (usage, name, 0);

  return CLAMP (count, 0, G_MAXINT32);
}
