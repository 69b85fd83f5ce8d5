/* image build, import, save, list and rm. */
#include "config.h"

#include <glib/gi18n.h>

#include "lanes-commands.h"
#include "lanes-output.h"
#include "lanes-text.h"
#include "lanes-units.h"

#define DEFAULT_IMAGE "desktop"
#define MAX_DESCRIPTION_CHARS 70
#define PROGRESS_STEP 20 /* per cent between two lines */
#define PROGRESS_INTERVAL_MS 1000

/* Follows the daemon's job for one image while a call is under way. */
typedef struct
{
  LanesInvocation *invocation;
  LanesBusImages *images;
  const char *name;
  char *shown;
  guint progress_source;
  gulong interrupt_handler;
} Follower;

static LANES_SUSPENDS LanesBusImages *
connect_to_images (LanesInvocation *invocation, GError **error)
{
  if (!lanes_invocation_connect (invocation, error))
    return NULL;
  return lanes_bus_object_get_images (lanes_client_get_root (invocation->client));
}

/* On a timer, so that a stage that is over at once, or a refusal, prints no progress. */
static gboolean
show_progress (gpointer data)
{
  Follower *self = data;
  GVariant *jobs = lanes_bus_images_get_jobs (self->images);
  g_autofree char *line = NULL;
  const char *name, *stage;
  GVariantIter iter;
  double fraction;

  if (jobs == NULL)
    return G_SOURCE_CONTINUE;
  g_variant_iter_init (&iter, jobs);
  while (line == NULL && g_variant_iter_next (&iter, "(&s&sd)", &name, &stage, &fraction))
    {
      int percent = (int) (fraction * 100) / PROGRESS_STEP * PROGRESS_STEP;

      if (g_str_equal (name, self->name))
        line = percent > 0 ? g_strdup_printf (_ ("%s… %d%%"), stage, percent)
                           : g_strdup_printf (_ ("%s…"), stage);
    }
  if (line == NULL || g_strcmp0 (line, self->shown) == 0)
    return G_SOURCE_CONTINUE;
  lanes_print_note ("%s", line);
  g_free (self->shown);
  self->shown = g_steal_pointer (&line);
  return G_SOURCE_CONTINUE;
}

/* The call itself goes on, so that the command ends only once the daemon has tidied up. */
static void
on_interrupted (GCancellable *cancellable, Follower *self)
{
  lanes_bus_images_call_cancel (self->images, self->name, NULL, NULL, NULL);
}

static LANES_SUSPENDS gboolean
follower_start (Follower *self, LanesInvocation *invocation, const char *name, GError **error)
{
  self->invocation = invocation;
  self->name = name;
  self->images = connect_to_images (invocation, error);
  if (self->images == NULL || g_cancellable_set_error_if_cancelled (invocation->cancellable, error))
    return FALSE;
  self->progress_source = g_timeout_add (PROGRESS_INTERVAL_MS, show_progress, self);
  self->interrupt_handler =
      g_cancellable_connect (invocation->cancellable, G_CALLBACK (on_interrupted), self, NULL);
  return TRUE;
}

static void
follower_clear (Follower *self)
{
  if (self->progress_source != 0)
    {
      g_source_remove (self->progress_source);
      g_cancellable_disconnect (self->invocation->cancellable, self->interrupt_handler);
    }
  g_clear_object (&self->images);
  g_free (self->shown);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Follower, follower_clear)

static JsonObject *
image_to_json (GVariant *image)
{
  g_autoptr (JsonNode) node = json_gvariant_serialize (image);
  JsonObject *object = json_node_dup_object (node);
  g_autofree char *created = lanes_time_format (lanes_json_get_int (object, "created", 0));

  if (json_object_has_member (object, "created"))
    json_object_set_string_member (object, "created", created);
  return object;
}

static void
print_image (LanesInvocation *invocation, GVariant *image)
{
  g_autoptr (JsonObject) object = image_to_json (image);

  if (invocation->json)
    lanes_print_json (object);
  else
    lanes_print ("%s", lanes_json_get_string (object, "name", ""));
}

static gboolean
looks_like_recipe_file (const char *text)
{
  return text != NULL && g_regex_match_simple ("/|\\.json$", text, G_REGEX_CASELESS, 0);
}

/* "/a/My Disk.tar.gz" gives "My-Disk", and "example.org/tools/node:22" gives "node". */
static char *
name_after (const char *source)
{
  g_autofree char *basename = g_path_get_basename (source);
  g_autoptr (GRegex) ending =
      g_regex_new ("[:@].*|(\\.tar)?\\.[a-z][a-z0-9]{1,4}$", G_REGEX_CASELESS, 0, NULL);
  char *name = g_regex_replace_literal (ending, basename, -1, 0, "", 0, NULL);

  return g_strdelimit (name, " ", '-');
}

gboolean
lanes_command_image_build (LanesInvocation *invocation, GError **error)
{
  static const char *const none[] = { NULL };
  g_autofree char *name = NULL;
  g_autofree char *from = NULL;
  g_autofree char *tier = NULL;
  g_autofree char *recipe = NULL;
  g_auto (GStrv) packages = NULL;
  g_auto (GStrv) setup = NULL;
  gboolean if_needed = FALSE;
  const GOptionEntry entries[] = {
    { "name", 0, 0, G_OPTION_ARG_STRING, &name, N_ ("Name of the image, if not the recipe’s"),
      N_ ("NAME") },
    { "from", 0, 0, G_OPTION_ARG_STRING, &from, N_ ("Image or recipe file to add to"),
      N_ ("IMAGE") },
    { "package", 0, 0, G_OPTION_ARG_STRING_ARRAY, &packages, N_ ("Add a Debian package"),
      N_ ("PACKAGE") },
    { "run", 0, 0, G_OPTION_ARG_STRING_ARRAY, &setup,
      N_ ("Add a set-up command, which runs as root"), N_ ("COMMAND") },
    { "tier", 0, 0, G_OPTION_ARG_STRING, &tier, N_ ("Also make the disk for microvm or vm"),
      N_ ("TIER") },
    { "if-needed", 0, 0, G_OPTION_ARG_NONE, &if_needed,
      N_ ("Keep an image whose recipe has not changed") },
    { NULL },
  };
  g_auto (Follower) follower = { NULL };
  g_autoptr (GVariant) image = NULL;
  const char *target;

  if (!lanes_invocation_parse (invocation, entries, NULL, error))
    return FALSE;
  target = invocation->n_args > 0 ? invocation->args[0] : NULL;
  if (from != NULL && target == NULL && name == NULL && !looks_like_recipe_file (from))
    return lanes_invocation_refuse (invocation, _ ("The new image needs a name."), error);

  if (name == NULL && target != NULL && !looks_like_recipe_file (target))
    name = g_strdup (target);
  if (looks_like_recipe_file (from) && !looks_like_recipe_file (target))
    {
      recipe = g_canonicalize_filename (from, NULL);
      g_clear_pointer (&from, g_free);
    }
  else if (looks_like_recipe_file (target))
    recipe = g_canonicalize_filename (target, NULL);
  else
    recipe = g_strdup (target != NULL ? target : from != NULL ? "" : DEFAULT_IMAGE);
  if (name == NULL)
    name = name_after (recipe);

  if (!follower_start (&follower, invocation, name, error))
    return FALSE;
  lanes_bus_images_call_build (follower.images, name, recipe, from != NULL ? from : "",
                               packages != NULL ? (const char *const *) packages : none,
                               setup != NULL ? (const char *const *) setup : none,
                               tier != NULL ? tier : "", if_needed, NULL, LANES_AWAIT);
  if (!lanes_bus_images_call_build_finish (follower.images, &image, lanes_await (), error))
    return FALSE;
  print_image (invocation, image);
  return TRUE;
}

/* A mistyped file name must not be sent to a registry. */
static char *
resolve_source (const char *source)
{
  if (g_file_test (source, G_FILE_TEST_EXISTS) ||
      g_regex_match_simple (
          "^[/.~]|\\.(tar|tgz|gz|xz|zst|bz2|oci|qcow2?|raw|img|iso|vmdk|vhdx?|vdi)$", source,
          G_REGEX_CASELESS, 0))
    return g_canonicalize_filename (source, NULL);
  return g_strdup (source);
}

static void
advise_on_import (GVariant *image)
{
  g_autoptr (JsonObject) object = image_to_json (image);
  const char *name = lanes_json_get_string (object, "name", "");

  if (lanes_json_get_boolean (object, "is_installer", FALSE))
    lanes_print_note (
        _ ("To install it, run “lanes new --tier vm --image %1$s --name setup” and take that lane "
           "over in the window. When the system is ready, run “lanes image save setup %1$s”."),
        name);
  else if (!lanes_json_get_boolean (object, "has_display", FALSE))
    lanes_print_note (_ ("The image has no X server, so its lanes are shell lanes."));
}

gboolean
lanes_command_image_import (LanesInvocation *invocation, GError **error)
{
  g_autofree char *name = NULL;
  g_autofree char *profile = NULL;
  g_autofree char *disk = NULL;
  const GOptionEntry entries[] = {
    { "name", 0, 0, G_OPTION_ARG_STRING, &name, N_ ("Name of the image, if not the source’s"),
      N_ ("NAME") },
    { "profile", 0, 0, G_OPTION_ARG_STRING, &profile,
      N_ ("Hardware for a disk or an ISO: linux or windows"), N_ ("PROFILE") },
    { "disk", 0, 0, G_OPTION_ARG_STRING, &disk, N_ ("Size of the disk to install an ISO on (64G)"),
      N_ ("SIZE") },
    { NULL },
  };
  g_auto (Follower) follower = { NULL };
  g_autoptr (GVariant) image = NULL;
  g_autofree char *source = NULL;
  guint64 disk_bytes = 0;

  if (!lanes_invocation_parse (invocation, entries, NULL, error) ||
      (disk != NULL && !lanes_size_parse (disk, &disk_bytes, error)))
    return FALSE;
  if (name != NULL && invocation->n_args > 1)
    return lanes_invocation_refuse (invocation, _ ("The image was given two names."), error);
  source = resolve_source (invocation->args[0]);
  if (name == NULL)
    name = invocation->n_args > 1 ? g_strdup (invocation->args[1]) : name_after (source);

  if (!follower_start (&follower, invocation, name, error))
    return FALSE;
  lanes_bus_images_call_import (follower.images, name, source, profile != NULL ? profile : "",
                                disk_bytes, NULL, LANES_AWAIT);
  if (!lanes_bus_images_call_import_finish (follower.images, &image, lanes_await (), error))
    return FALSE;
  print_image (invocation, image);
  advise_on_import (image);
  return TRUE;
}

gboolean
lanes_command_image_save (LanesInvocation *invocation, GError **error)
{
  g_auto (Follower) follower = { NULL };
  g_autoptr (GVariant) image = NULL;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error) ||
      !follower_start (&follower, invocation, invocation->args[1], error))
    return FALSE;
  lanes_bus_images_call_save (follower.images, follower.name, invocation->args[0], NULL,
                              LANES_AWAIT);
  if (!lanes_bus_images_call_save_finish (follower.images, &image, lanes_await (), error))
    return FALSE;
  print_image (invocation, image);
  lanes_print_note (
      _ ("Warning: the image keeps whatever logins, cookies and keys the lane holds, and anything "
         "that a page has planted there. Every agent in a lane of this image can use them."));
  return TRUE;
}

static void
add_image_row (LanesTable *table, GVariant *image)
{
  g_autoptr (JsonObject) object = image_to_json (image);
  const char *problem = lanes_json_get_string (object, "problem", NULL);
  g_autofree char *size = lanes_size_format (lanes_json_get_int (object, "size_bytes", 0));
  g_autofree char *date =
      g_strndup (lanes_json_get_string (object, "created", ""), strlen ("YYYY-MM-DD"));
  g_autofree char *description =
      lanes_text_line (lanes_json_get_string (object, "description", ""), MAX_DESCRIPTION_CHARS);
  g_autofree const char **tiers = NULL;
  g_autofree char *tier_list = g_variant_lookup (image, "tiers", "^a&s", &tiers)
                                   ? g_strjoinv (", ", (GStrv) tiers)
                                   : g_strdup ("");

  lanes_table_add (table, lanes_json_get_string (object, "name", ""), tier_list,
                   problem == NULL ? size : "", date, problem != NULL ? problem : description,
                   NULL);
}

gboolean
lanes_command_image_list (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesTable) table = lanes_table_new ();
  g_autoptr (LanesBusImages) images = NULL;
  g_autoptr (GVariant) list = NULL;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error) ||
      (images = connect_to_images (invocation, error)) == NULL)
    return FALSE;
  lanes_bus_images_call_list (images, invocation->cancellable, LANES_AWAIT);
  if (!lanes_bus_images_call_list_finish (images, &list, lanes_await (), error))
    return FALSE;

  if (!invocation->json && g_variant_n_children (list) == 0)
    lanes_print_note (_ ("There are no images. “lanes image build” makes the default one."));
  else if (!invocation->json)
    lanes_table_add (table, _ ("NAME"), _ ("TIERS"), _ ("SIZE"), _ ("MADE"), _ ("DESCRIPTION"),
                     NULL);

  for (gsize i = 0; i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) image = g_variant_get_child_value (list, i);

      if (invocation->json)
        print_image (invocation, image);
      else
        add_image_row (table, image);
    }
  lanes_table_print (table);
  return TRUE;
}

gboolean
lanes_command_image_rm (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesBusImages) images = NULL;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error) ||
      (images = connect_to_images (invocation, error)) == NULL)
    return FALSE;

  for (guint i = 0; i < invocation->n_args; i++)
    {
      g_autoptr (GError) problem = NULL;

      if (g_cancellable_set_error_if_cancelled (invocation->cancellable, error))
        return FALSE;
      lanes_bus_images_call_remove (images, invocation->args[i], NULL, LANES_AWAIT);
      if (!lanes_bus_images_call_remove_finish (images, lanes_await (), &problem))
        {
          lanes_print_error (problem);
          invocation->status = lanes_error_classify (problem);
        }
    }
  return TRUE;
}
