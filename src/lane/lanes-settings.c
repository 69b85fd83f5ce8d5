#include "config.h"

#include "lanes-settings.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-json.h"
#include "lanes-options.h"
#include "lanes-paths.h"
#include "lanes-replace.h"

#define FORMAT_VERSION 1

LanesPoolWish
lanes_pool_wish_copy (const LanesPoolWish *self)
{
  return (LanesPoolWish){ g_strdup (self->image), self->tier, self->kind, self->count };
}

void
lanes_pool_wish_clear (LanesPoolWish *self)
{
  g_clear_pointer (&self->image, g_free);
}

gboolean
lanes_pool_wish_is_like (const LanesPoolWish *self, const LanesPoolWish *other)
{
  return g_strcmp0 (self->image, other->image) == 0 && self->tier == other->tier &&
         self->kind == other->kind;
}

static LanesSettings
create_defaults (void)
{
  LanesSettings self = { .pool = g_array_new (FALSE, FALSE, sizeof (LanesPoolWish)) };

  g_array_set_clear_func (self.pool, (GDestroyNotify) lanes_pool_wish_clear);
  return self;
}

LanesSettings
lanes_settings_copy (const LanesSettings *self)
{
  LanesSettings copy = *self;

  copy.pool = create_defaults ().pool;
  for (guint i = 0; i < self->pool->len; i++)
    lanes_settings_set_wish (&copy, &g_array_index (self->pool, LanesPoolWish, i));
  return copy;
}

void
lanes_settings_clear (LanesSettings *self)
{
  g_clear_pointer (&self->pool, g_array_unref);
}

void
lanes_settings_set_wish (LanesSettings *self, const LanesPoolWish *wish)
{
  for (guint i = self->pool->len; i-- > 0;)
    if (lanes_pool_wish_is_like (&g_array_index (self->pool, LanesPoolWish, i), wish))
      g_array_remove_index (self->pool, i);
  if (wish->count > 0)
    g_array_append_vals (self->pool, (LanesPoolWish[]){ lanes_pool_wish_copy (wish) }, 1);
}

static gboolean
parse_wish (LanesSettings *self, JsonObject *object, GError **error)
{
  g_autoptr (LanesOptions) options = lanes_options_new ();
  gint64 count = lanes_json_get_int (object, "count", -1);

  if (count < 0 || count > LANES_MAX_WARM)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("Each entry of “pool” needs a “count” from 0 to %d."), LANES_MAX_WARM);
  if (!lanes_options_set (options, "image", lanes_json_get_string (object, "image", ""), error) ||
      !lanes_options_set (options, "tier", lanes_json_get_string (object, "tier", ""), error) ||
      !lanes_options_set (options, "kind", lanes_json_get_string (object, "kind", ""), error))
    return FALSE;
  lanes_settings_set_wish (self,
                           &(LanesPoolWish){ options->image, options->tier, options->kind, count });
  return TRUE;
}

static void
print_wish (JsonObject *object, const LanesPoolWish *wish)
{
  lanes_json_set_text (object, "image", wish->image);
  lanes_json_set_text (object, "tier", lanes_enum_to_nick (LANES_TYPE_TIER, (int) wish->tier));
  lanes_json_set_text (object, "kind", lanes_enum_to_nick (LANES_TYPE_KIND, (int) wish->kind));
  json_object_set_int_member (object, "count", wish->count);
}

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
  JsonArray *pool = lanes_json_get_array (object, "pool");

  if (object == NULL)
    return FALSE;
  if (version > FORMAT_VERSION)
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                       _ ("A newer Lanes wrote this file. Upgrade Lanes to use it."));
  if (version < 1 || budget < 0)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("“version” and “budget_bytes” must be whole numbers."));
  self->budget = budget;
  for (guint i = 0; i < lanes_json_count (pool); i++)
    if (!parse_wish (self, lanes_json_object_at (pool, i), error))
      return FALSE;
  return TRUE;
}

gboolean
lanes_settings_load (LanesSettings *self, GError **error)
{
  g_autoptr (GFile) file = get_file ();
  g_autoptr (GError) cause = NULL;
  g_autofree char *text = NULL;
  gsize length;

  *self = create_defaults ();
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
  JsonArray *pool;

  json_object_set_int_member (object, "version", FORMAT_VERSION);
  json_object_set_int_member (object, "budget_bytes", (gint64) self->budget);
  pool = lanes_json_add_array (object, "pool");
  for (guint i = 0; i < self->pool->len; i++)
    print_wish (lanes_json_append_object (pool), &g_array_index (self->pool, LanesPoolWish, i));
  text = lanes_json_print_object (object);

  if (!lanes_folder_ensure (LANES_FOLDER_CONFIG, error))
    return FALSE;
  return lanes_await_replace_file (g_file_peek_path (file), text, 0600, error);
}
