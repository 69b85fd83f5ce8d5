#include "config.h"

/* Memory and disk: the limits, the warm pool, and what takes the space. */
#include "lanes-shelves.h"

#include <glib/gi18n.h>

#include "lanes-report.h"
#include "lanes-units.h"
#include "lanes-words.h"

static const char *const kinds[] = {
  [LANES_KIND_DESKTOP] = N_ ("Desktop"),
  [LANES_KIND_BROWSER] = N_ ("Browser Only"),
  [LANES_KIND_SHELL] = N_ ("Shell Only"),
};

LANES_SUSPENDS static void
change_budget (GtkWidget *shelf, LanesClient *client, const char *name)
{
  lanes_ask_for_size (
      shelf, &(LanesSizeQuestion){
                 _ ("Memory Budget"),
                 _ ("All lanes on this computer share it. A lane that does not fit waits in line."),
                 "Fleet", "SetBudget", NULL,
                 lanes_bus_fleet_get_budget_bytes (lanes_client_get_fleet (client)) });
}

LANES_SUSPENDS static void
change_history_limit (GtkWidget *shelf, LanesClient *client, const char *name)
{
  LanesBusHistory *history = lanes_bus_object_peek_history (lanes_client_get_root (client));
  LanesSizeQuestion question = { _ ("History Limit"),
                                 _ ("What does not fit is deleted at once and for good: the oldest "
                                    "frames first, and then the oldest events."),
                                 "History", "SetLimit" };

  lanes_bus_history_call_measure (history, NULL, LANES_AWAIT);
  lanes_bus_history_call_measure_finish (history, NULL, &question.bytes, lanes_await (), NULL);
  lanes_ask_for_size (shelf, &question);
}

static void
add_limit (LanesShelf *shelf,
           const char *title,
           guint64 used,
           guint64 limit,
           const LanesChore *chores)
{
  g_autofree char *used_text = lanes_size_format (used);
  g_autofree char *limit_text = lanes_size_format (limit);
  g_autofree char *subtitle =
      g_strdup_printf (_ ("%s, of which %s is taken"), limit_text, used_text);

  lanes_shelf_add (shelf, NULL, title, subtitle, chores);
}

LANES_SUSPENDS static gboolean
fill_limits (LanesShelf *shelf, LanesBusObject *root, GError **error)
{
  static const LanesChore of_budget[] = { { N_ ("Change"), LANES_ICON_EDIT, change_budget },
                                          { NULL } };
  static const LanesChore of_history[] = { { N_ ("Change"), LANES_ICON_EDIT, change_history_limit },
                                           { NULL } };
  LanesBusFleet *fleet = lanes_bus_object_peek_fleet (root);
  LanesBusHistory *history = lanes_bus_object_peek_history (root);
  guint64 used, limit;

  lanes_shelf_follow (shelf, fleet, "notify::budget-bytes");
  add_limit (shelf, _ ("Memory Budget"), lanes_bus_fleet_get_committed_bytes (fleet),
             lanes_bus_fleet_get_budget_bytes (fleet), of_budget);
  lanes_bus_history_call_measure (history, NULL, LANES_AWAIT);
  if (!lanes_bus_history_call_measure_finish (history, &used, &limit, lanes_await (), error))
    return FALSE;
  add_limit (shelf, _ ("History Limit"), used, limit, of_history);
  return TRUE;
}

const LanesShelfKind lanes_shelf_limits = {
  "History",
  N_ ("Limits"),
  N_ ("The memory that lanes share, and the disk space for their frames and events."),
  .fill = fill_limits,
};

/* A stock's name is its image, tier and kind, with a space between each. */
LANES_SUSPENDS static void
stop_warming (GtkWidget *shelf, LanesClient *client, const char *name)
{
  LanesBusPool *pool = lanes_bus_object_peek_pool (lanes_client_get_root (client));
  g_auto (GStrv) parts = g_strsplit (name, " ", 3);

  lanes_bus_pool_call_set (pool, parts[0], parts[1], parts[2], 0, NULL, lanes_report_call, NULL);
}

LANES_SUSPENDS static void
keep_warm (GtkWidget *shelf, LanesClient *client, const char *name)
{
  g_autoptr (LanesForm) form = lanes_form_new (shelf, _ ("Keep Lanes Warm"), _ ("_Set"), NULL);
  GtkEditable *count = lanes_form_add_text (form, _ ("How many"), "2");
  AdwComboRow *tier = lanes_ask_for_tier (form);
  AdwComboRow *kind = lanes_form_add_choice (
      form, _ ("Kind"), (const char *[]){ _ (kinds[0]), _ (kinds[1]), _ (kinds[2]), NULL });
  GtkEditable *image = lanes_form_add_text (form, _ ("Image, if not the default"), NULL);
  LanesAttempt *attempt;
  guint64 number;

  while ((attempt = lanes_form_wait (form)) != NULL)
    if (g_ascii_string_to_unsigned (gtk_editable_get_text (count), 10, 0, G_MAXUINT, &number,
                                    &attempt->error))
      lanes_attempt_call (
          attempt, "Pool", "Set",
          g_variant_new (
              "(sssu)", gtk_editable_get_text (image),
              lanes_enum_to_nick (LANES_TYPE_TIER, (int) adw_combo_row_get_selected (tier)),
              lanes_enum_to_nick (LANES_TYPE_KIND, (int) adw_combo_row_get_selected (kind)),
              (guint) number));
}

LANES_SUSPENDS static gboolean
fill_pool (LanesShelf *shelf, LanesBusObject *root, GError **error)
{
  static const LanesChore chores[] = { { N_ ("Remove"), LANES_ICON_REMOVE, stop_warming },
                                       { NULL } };
  LanesBusPool *pool = lanes_bus_object_peek_pool (root);
  const char *image, *tier, *kind, *problem;
  guint wanted, ready;
  GVariantIter stocks;

  lanes_shelf_follow (shelf, pool, "notify::stocks");
  g_variant_iter_init (&stocks, lanes_bus_pool_get_stocks (pool));
  while (g_variant_iter_next (&stocks, "(&s&s&suu&s)", &image, &tier, &kind, &wanted, &ready,
                              &problem))
    {
      g_autofree char *name = g_strjoin (" ", image, tier, kind, NULL);
      g_autofree char *title =
          g_strjoin (" · ", lanes_tier_get_title (lanes_enum_from_nick (LANES_TYPE_TIER, tier, 0)),
                     _ (kinds[lanes_enum_from_nick (LANES_TYPE_KIND, kind, 0)]),
                     *image != '\0' ? image : NULL, NULL);
      g_autofree char *subtitle =
          g_strdup_printf (_ ("Ready: %u of %u. %s"), ready, wanted, problem);

      lanes_shelf_add (shelf, name, title, subtitle, chores);
    }
  return TRUE;
}

const LanesShelfKind lanes_shelf_pool = {
  "Pool",
  N_ ("Warm Lanes"),
  N_ ("Started ahead of time, so that a new lane is ready at once. They give way to lanes that "
      "need the memory."),
  N_ ("None are kept warm"),
  fill_pool,
  { { N_ ("Add"), LANES_ICON_ADD, keep_warm } },
};

LANES_SUSPENDS static void
clean_up (GtkWidget *shelf, LanesClient *client, const char *name)
{
  g_autoptr (LanesForm) form = lanes_form_new (
      shelf, _ ("Clean Up?"), _ ("Clean _Up"),
      _ ("This removes what nothing uses, and the snapshots that make VMs start quickly, which are "
         "made again when they are needed. Lanes, images and the history stay."));
  LanesAttempt *attempt;

  while ((attempt = lanes_form_wait (form)) != NULL)
    lanes_attempt_call (attempt, "Disk", "Clean", NULL);
}

static void
add_uses (LanesShelf *shelf, GVariant *uses, const char *wanted_type, const char *title)
{
  g_autoptr (GString) names = g_string_new (NULL);
  g_autofree char *total_text = NULL;
  const char *type, *name;
  guint64 bytes, total = 0;
  GVariantIter iter;

  g_variant_iter_init (&iter, uses);
  while (g_variant_iter_next (&iter, "(&s&st)", &type, &name, &bytes))
    if (g_str_equal (type, wanted_type))
      {
        total += bytes;
        if (*name != '\0')
          g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : " · ", name);
      }
  total_text = lanes_size_format (total);
  if (total > 0)
    lanes_shelf_add (shelf, NULL, title, g_string_prepend (names, total_text)->str, NULL);
}

LANES_SUSPENDS static gboolean
fill_disk (LanesShelf *shelf, LanesBusObject *root, GError **error)
{
  static const char *const types[][2] = {
    { "image", N_ ("Images") },     { "snapshot", N_ ("Snapshots") },
    { "lane", N_ ("Lanes") },       { "parked", N_ ("Parked Lanes") },
    { "save", N_ ("Checkpoints") }, { "history", N_ ("History") },
    { "unused", N_ ("Unused") },
  };
  LanesBusDisk *disk = lanes_bus_object_peek_disk (root);
  g_autoptr (GVariant) uses = NULL;

  lanes_bus_disk_call_measure (disk, NULL, LANES_AWAIT);
  if (!lanes_bus_disk_call_measure_finish (disk, &uses, lanes_await (), error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    add_uses (shelf, uses, types[i][0], _ (types[i][1]));
  return TRUE;
}

const LanesShelfKind lanes_shelf_disk = {
  "Disk",
  N_ ("Disk"),
  N_ ("What Lanes keeps on this computer."),
  N_ ("Nothing is kept"),
  fill_disk,
  { { N_ ("Clean Up…"), NULL, clean_up } },
};
