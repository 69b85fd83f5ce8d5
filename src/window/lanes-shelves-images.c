#include "config.h"

/* Images: building, importing and removing them. */
#include "lanes-shelves.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-units.h"
#include "lanes-words.h"

static LanesBusImages *
get_images (LanesClient *client)
{
  return lanes_bus_object_peek_images (lanes_client_get_root (client));
}

typedef struct
{
  LanesWorkBar *bar;
  const char *name;
} Job;

static void
on_jobs_changed (LanesBusImages *images, GParamSpec *spec, const Job *job)
{
  GVariant *jobs = lanes_bus_images_get_jobs (images);

  for (gsize i = 0; jobs != NULL && i < g_variant_n_children (jobs); i++)
    {
      const char *name, *stage;
      double fraction;

      g_variant_get_child (jobs, i, "(&s&sd)", &name, &stage, &fraction);
      if (g_str_equal (name, job->name))
        lanes_work_bar_show_progress (job->bar, stage, fraction);
    }
}

/* The first of @arguments is the image's name. */
LANES_SUSPENDS static void
make_image (LanesForm *form, LanesAttempt *attempt, const char *method, GVariant *arguments)
{
  g_autofree char *name = NULL;
  LanesBusImages *images = get_images (attempt->client);
  Job job;

  g_variant_get_child (arguments, 0, "s", &name);
  job = (Job){ lanes_form_get_work_bar (form), name };
  g_signal_connect (images, "notify::jobs", G_CALLBACK (on_jobs_changed), &job);
  lanes_attempt_call (attempt, "Images", method, arguments);
  g_signal_handlers_disconnect_by_data (images, &job);
}

LANES_SUSPENDS static void
build (GtkWidget *shelf, LanesClient *client, const char *unused)
{
  g_autoptr (LanesForm) form =
      lanes_form_new (shelf, _ ("Build an Image"), _ ("_Build"),
                      _ ("It is made from the packages of this computer’s distribution, which "
                         "takes a few minutes. An image of the same name is replaced."));
  GtkEditable *name = lanes_form_add_text (form, _ ("Name"), NULL);
  AdwComboRow *recipe = lanes_form_add_choice (form, _ ("Recipe"),
                                               lanes_bus_images_get_recipes (get_images (client)));
  GtkEditable *file = lanes_form_add_path (form, _ ("Or a recipe file"));
  GtkEditable *packages = lanes_form_add_text (form, _ ("More packages, such as gimp git"), NULL);
  AdwComboRow *tier = lanes_ask_for_tier (form);
  LanesAttempt *attempt;

  while ((attempt = lanes_form_wait (form)) != NULL)
    {
      g_autofree char *own_name = lanes_form_dup_text (name);
      g_autofree char *path = lanes_form_dup_text (file);
      g_auto (GStrv) names = lanes_form_dup_words (packages);
      const char *built_in =
          gtk_string_object_get_string (adw_combo_row_get_selected_item (recipe));

      if (*own_name == '\0')
        lanes_fail (&attempt->error, LANES_ERROR_INVALID, _ ("Give the image a name."));
      else
        make_image (form, attempt, "Build",
                    g_variant_new ("(sss^as^assb)", own_name, *path != '\0' ? path : built_in, "",
                                   names, (const char *[]){ NULL },
                                   lanes_enum_to_nick (LANES_TYPE_TIER,
                                                       (int) adw_combo_row_get_selected (tier)),
                                   FALSE));
    }
}

LANES_SUSPENDS static void
import (GtkWidget *shelf, LanesClient *client, const char *unused)
{
  static const char *const profiles[] = { "", "linux", "windows" };
  g_autoptr (LanesForm) form =
      lanes_form_new (shelf, _ ("Import an Image"), _ ("_Import"),
                      _ ("The source is an OCI archive, a disk, an installer’s ISO, or the address "
                         "of an image in a registry."));
  GtkEditable *name = lanes_form_add_text (form, _ ("Name"), NULL);
  GtkEditable *source = lanes_form_add_path (form, _ ("Source"));
  AdwComboRow *profile = lanes_form_add_choice (
      form, _ ("Hardware of a VM"), (const char *[]){ _ ("Automatic"), "Linux", "Windows", NULL });
  LanesAttempt *attempt;

  while ((attempt = lanes_form_wait (form)) != NULL)
    {
      g_autofree char *own_name = lanes_form_dup_text (name);
      g_autofree char *typed = lanes_form_dup_text (source);

      /* A mistyped file name must not be sent to a registry. */
      if (strchr (typed, '/') == NULL || strchr (".~", *typed) != NULL)
        lanes_fail (
            &attempt->error, LANES_ERROR_INVALID,
            _ ("Choose a file, or write a whole address, such as registry.example.com/debian:12."));
      else
        make_image (form, attempt, "Import",
                    g_variant_new ("(ssst)", own_name, typed,
                                   profiles[adw_combo_row_get_selected (profile)], (guint64) 0));
    }
}

LANES_SUSPENDS static void
remove_image (GtkWidget *shelf, LanesClient *client, const char *name)
{
  lanes_ask_to_remove (shelf, "Images", name,
                       _ ("The image is deleted for good, with any logins that were saved in it."));
}

static char *
describe (GVariant *image)
{
  g_autofree const char **tiers = NULL;
  g_autofree char *size = NULL;
  const char *words = "";
  guint64 bytes = 0;
  GString *text;

  if (g_variant_lookup (image, "problem", "&s", &words))
    return g_strdup (words);
  g_variant_lookup (image, "size_bytes", "t", &bytes);
  text = g_string_new (size = lanes_size_format (bytes));
  g_variant_lookup (image, "tiers", "^a&s", &tiers);
  for (gsize i = 0; tiers != NULL && tiers[i] != NULL; i++)
    g_string_append_printf (
        text, " · %s", lanes_tier_get_title (lanes_enum_from_nick (LANES_TYPE_TIER, tiers[i], 0)));
  if (g_variant_lookup (image, "description", "&s", &words) && *words != '\0')
    g_string_append_printf (text, "\n%s", words);
  return g_string_free (text, FALSE);
}

LANES_SUSPENDS static gboolean
fill (LanesShelf *shelf, LanesBusObject *root, GError **error)
{
  static const LanesChore chores[] = { { N_ ("Remove"), LANES_ICON_REMOVE, remove_image },
                                       { NULL } };
  LanesBusImages *images = lanes_bus_object_peek_images (root);
  g_autoptr (GVariant) list = NULL;

  lanes_shelf_follow (shelf, images, "list-changed");
  lanes_bus_images_call_list (images, NULL, LANES_AWAIT);
  if (!lanes_bus_images_call_list_finish (images, &list, lanes_await (), error))
    return FALSE;

  for (gsize i = 0; i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) image = g_variant_get_child_value (list, i);
      g_autofree char *subtitle = describe (image);
      const char *name = "";

      g_variant_lookup (image, "name", "&s", &name);
      lanes_shelf_add (shelf, name, name, subtitle, chores);
    }
  return TRUE;
}

const LanesShelfKind lanes_shelf_images = {
  "Images",
  N_ ("Images"),
  N_ ("What a lane starts from."),
  N_ ("There is no image yet"),
  fill,
  { { N_ ("Import…"), NULL, import }, { N_ ("Build…"), NULL, build } },
};
