#include "config.h"

#include "lanes-settings.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-json.h"
#include "lanes-paths.h"

#define FORMAT_VERSION 1

static GFile *
get_file (void)
{
  g_autofree char *path = lanes_path (LANES_FOLDER_CONFIG, "settings.json");

  return g_file_new_for_path (path);
}

static gboolean
parse (LanesSettings *self, const char *text, gsize length, GError **error)
{
  g_autoptr (JsonObject) object = lanes_json_parse_object (text, (gssize) length, error);
  gint64 version = lanes_json_get_int (object, "version", 0);
  gint64 budget = lanes_json_get_int (object, "budget_bytes", -1);

  if (object == NULL)
    return FALSE;
  if (version > FORMAT_VERSION)
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                       _ ("A newer Lanes wrote this file. Upgrade Lanes to use it."));
  if (version < 1 || budget < 0)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("“version” and “budget_bytes” must be whole numbers."));
  self->budget = budget;
  return TRUE;
}

gboolean
lanes_settings_load (LanesSettings *self, GError **error)
{
  g_autoptr (GFile) file = get_file ();
  g_autoptr (GError) cause = NULL;
  g_autofree char *text = NULL;
  gsize length;

  *self = (LanesSettings){ 0 };
  g_file_load_contents_async (file, NULL, LANES_AWAIT);
  if (g_file_load_contents_finish (file, lanes_await (), &text, &length, NULL, &cause) &&
      parse (self, text, length, &cause))
    return TRUE;
  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    return TRUE;

  return lanes_fail (error, lanes_error_classify (cause), _ ("Mend or remove %s. %s"),
                     g_file_peek_path (file), cause->message);
}

gboolean
lanes_settings_save (const LanesSettings *self, GError **error)
{
  g_autoptr (GFile) file = get_file ();
  g_autoptr (JsonObject) object = json_object_new ();
  g_autofree char *text = NULL;

  json_object_set_int_member (object, "version", FORMAT_VERSION);
  json_object_set_int_member (object, "budget_bytes", (gint64) self->budget);
  text = lanes_json_print_object (object);

  if (!lanes_folder_ensure (LANES_FOLDER_CONFIG, error))
    return FALSE;
  g_file_replace_contents_async (file, text, strlen (text), NULL, FALSE, G_FILE_CREATE_PRIVATE,
                                 NULL, LANES_AWAIT);
  return g_file_replace_contents_finish (file, lanes_await (), NULL, error);
}
