#include "config.h"

#include "lanes-settings.h"

#define G_SETTINGS_ENABLE_BACKEND
#include <gio/gsettingsbackend.h>
#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-paths.h"

static GSettings *settings;

/* Looks in our own prefix or build tree first, since neither need be on XDG_DATA_DIRS. */
static GSettingsSchema *
find_schema (void)
{
  GSettingsSchemaSource *installed = g_settings_schema_source_get_default ();
  g_autofree char *folder = lanes_program_path (LANES_PROGRAM_SCHEMAS);
  g_autoptr (GSettingsSchemaSource) ours =
      g_settings_schema_source_new_from_directory (folder, installed, TRUE, NULL);
  GSettingsSchemaSource *source = ours != NULL ? ours : installed;

  return source != NULL ? g_settings_schema_source_lookup (source, APP_ID, TRUE) : NULL;
}

gboolean
lanes_settings_open (GError **error)
{
  g_autoptr (GSettingsSchema) schema = find_schema ();
  g_autofree char *path = lanes_path (LANES_FOLDER_CONFIG, "window.ini");
  g_autoptr (GSettingsBackend) backend = NULL;

  if (schema == NULL)
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                       _ ("The settings schema %s is missing. Build or install Lanes again."),
                       APP_ID);
  if (!lanes_folder_ensure (LANES_FOLDER_CONFIG, error))
    return FALSE;

  backend = g_keyfile_settings_backend_new (path, "/io/github/agentlanes/Lanes/", "Window");
  settings = g_settings_new_full (schema, backend, NULL);
  return TRUE;
}

GSettings *
lanes_settings_get_default (void)
{
  return settings;
}
