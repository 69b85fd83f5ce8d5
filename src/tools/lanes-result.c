#include "config.h"

#include "lanes-result.h"

#include "lanes-error.h"

LanesResult *
lanes_result_new (void)
{
  LanesResult *self = g_new0 (LanesResult, 1);

  self->texts = g_ptr_array_new_with_free_func (g_free);
  return self;
}

LanesResult *
lanes_result_new_for_error (const GError *error)
{
  LanesResult *self = lanes_result_new ();

  lanes_result_set_error (self, error);
  return self;
}

void
lanes_result_free (LanesResult *self)
{
  g_ptr_array_unref (self->texts);
  g_bytes_unref (self->picture);
  g_free (self);
}

void
lanes_result_add_text (LanesResult *self, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_ptr_array_add (self->texts, g_strdup_vprintf (format, arguments));
  va_end (arguments);
}

void
lanes_result_set_error (LanesResult *self, const GError *error)
{
  static const LanesOutcome outcomes[] = {
    [LANES_ERROR_FAILED] = LANES_OUTCOME_FAILED,
    [LANES_ERROR_INVALID] = LANES_OUTCOME_INVALID,
    [LANES_ERROR_DENIED] = LANES_OUTCOME_DENIED,
    [LANES_ERROR_UNAVAILABLE] = LANES_OUTCOME_UNAVAILABLE,
    [LANES_ERROR_TIMED_OUT] = LANES_OUTCOME_TIMED_OUT,
  };

  self->outcome = outcomes[lanes_error_classify (error)];
  lanes_result_add_text (self, "%s", error->message);
}

gboolean
lanes_result_is_error (const LanesResult *self)
{
  return self->outcome != LANES_OUTCOME_DONE && self->outcome != LANES_OUTCOME_PENDING;
}

char *
lanes_result_dup_text (const LanesResult *self)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < self->texts->len; i++)
    g_string_append_printf (text, "%s%s", i > 0 ? "\n" : "", (const char *) self->texts->pdata[i]);
  return g_string_free (text, FALSE);
}

static void
add_picture (const LanesResult *self, JsonArray *content)
{
  g_autofree char *data =
      g_base64_encode (g_bytes_get_data (self->picture, NULL), g_bytes_get_size (self->picture));
  JsonObject *block = lanes_json_append_object (content);

  json_object_set_string_member (block, "type", "image");
  json_object_set_string_member (block, "mimeType",
                                 self->format == LANES_PICTURE_PNG ? "image/png" : "image/jpeg");
  json_object_set_string_member (block, "data", data);
}

JsonObject *
lanes_result_to_json (const LanesResult *self)
{
  JsonObject *object = json_object_new ();
  JsonArray *content = lanes_json_add_array (object, "content");

  for (guint i = 0; i < self->texts->len; i++)
    {
      JsonObject *block = lanes_json_append_object (content);

      json_object_set_string_member (block, "type", "text");
      lanes_json_set_text (block, "text", self->texts->pdata[i]);
    }
  if (self->picture != NULL)
    add_picture (self, content);
  json_object_set_boolean_member (object, "isError", lanes_result_is_error (self));
  return object;
}
