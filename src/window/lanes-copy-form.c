#include "config.h"

#include "lanes-copy-form.h"

#include <glib/gi18n.h>

#include "lanes-form.h"
#include "lanes-report.h"
#include "lanes-text.h"
#include "lanes-units.h"

#define MAX_PATH_CHARS 200
#define MAX_NAMES_CHARS 120

typedef struct
{
  LanesWorkBar *bar;
  GtkEditable *name;
  GtkEditable *exclude;
  GtkSwitch *overwrite;
  GtkSwitch *secrets;
} Rows;

static void
show_progress (LanesBusFiles *files, GParamSpec *spec, LanesWorkBar *bar)
{
  g_autofree char *sent = NULL;
  g_autofree char *all = NULL;
  g_autofree char *stage = NULL;
  guint64 sent_bytes, all_bytes;

  g_variant_get (lanes_bus_files_get_sending (files), "(tt)", &sent_bytes, &all_bytes);
  if (all_bytes == 0)
    return;
  sent = lanes_size_format (sent_bytes);
  all = lanes_size_format (all_bytes);
  /* Translators: as in “Copying: 120 MB of 1.5 GB”. */
  stage = g_strdup_printf (_ ("Copying: %s of %s"), sent, all);
  lanes_work_bar_show_progress (bar, stage, (double) sent_bytes / all_bytes);
}

static void
report (guint n_files, GVariant *left_out)
{
  g_autoptr (GString) message = g_string_new (NULL);
  g_autoptr (GString) names = g_string_new (NULL);
  g_autofree char *shown = NULL;
  GVariantIter iter;
  const char *path;

  g_variant_iter_init (&iter, left_out);
  while (g_variant_iter_next (&iter, "(&s&s)", &path, NULL))
    g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", path);
  shown = lanes_text_line (names->str, MAX_NAMES_CHARS);

  g_string_printf (message, ngettext ("Copied %u file.", "Copied %u files.", n_files), n_files);
  if (names->len > 0)
    /* Translators: the names of files. */
    g_string_append_printf (g_string_append_c (message, ' '),
                            _ ("Left out as secret or special: %s"), shown);
  lanes_report_message (message->str);
}

LANES_SUSPENDS static void
copy (LanesAttempt *attempt, const Rows *rows, const char *lane_name, const char *path)
{
  LanesBusFiles *found = lanes_work_find_files (attempt->client, lane_name, &attempt->error);
  g_autofree char *name = lanes_form_dup_text (rows->name);
  g_auto (GStrv) exclude = lanes_form_dup_words (rows->exclude);
  g_autoptr (LanesBusFiles) files = NULL;
  g_autoptr (GVariant) left_out = NULL;
  guint n_files;

  if (!g_set_object (&files, found))
    return;
  lanes_work_bar_show_progress (rows->bar, _ ("Reading the files…"), -1);
  g_signal_connect (files, "notify::sending", G_CALLBACK (show_progress), rows->bar);
  lanes_bus_files_call_copy_in (
      files, path, name, (const char *const *) exclude, gtk_switch_get_active (rows->secrets),
      gtk_switch_get_active (rows->overwrite), attempt->cancellable, LANES_AWAIT);
  if (lanes_bus_files_call_copy_in_finish (files, NULL, &n_files, NULL, &left_out, lanes_await (),
                                           &attempt->error))
    report (n_files, left_out);
  g_signal_handlers_disconnect_by_data (files, rows->bar);
}

void
lanes_copy_form_run (GtkWidget *parent, const char *lane_name, const char *path)
{
  g_autofree char *shown = lanes_text_line (path, MAX_PATH_CHARS);
  g_autofree char *description =
      g_strdup_printf (_ ("The lane gets a copy of %s. Your own stays as it is."), shown);
  g_autoptr (LanesForm) form =
      lanes_form_new (parent, _ ("Copy into the Lane"), _ ("C_opy"), description);
  Rows rows = { lanes_form_get_work_bar (form) };
  LanesAttempt *attempt;

  rows.name = lanes_form_add_text (form, _ ("Name in the lane, if not the same"), NULL);
  rows.exclude = lanes_form_add_text (form, _ ("Leave out, such as build *.log"), NULL);
  rows.overwrite =
      lanes_form_add_switch (form, _ ("Overwrite"), _ ("Replace files in the lane that differ"));
  rows.secrets = lanes_form_add_switch (form, _ ("Include Secrets"),
                                        _ ("The agent can then read keys and .env files"));
  while ((attempt = lanes_form_wait (form)) != NULL)
    copy (attempt, &rows, lane_name, path);
}
