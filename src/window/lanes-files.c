#include "config.h"

#include "lanes-files.h"

#include <glib/gi18n.h>

#include "lanes-chooser.h"
#include "lanes-copy-form.h"
#include "lanes-layout.h"
#include "lanes-prompt.h"
#include "lanes-refresher.h"
#include "lanes-report.h"
#include "lanes-review-dialog.h"
#include "lanes-template.h"
#include "lanes-window.h"

struct _LanesFiles
{
  AdwBin parent_instance;

  GtkListBox *list;

  LanesLaneItem *item;
  LanesRefresher refresher;
};

G_DEFINE_FINAL_TYPE (LanesFiles, lanes_files, ADW_TYPE_BIN)

static LanesBusFiles *
dup_files (LanesFiles *self)
{
  return self->item != NULL ? lanes_bus_object_get_files (lanes_lane_item_get_object (self->item))
                            : NULL;
}

static void
clear_copies (LanesFiles *self)
{
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index (self->list, 0)) != NULL)
    gtk_list_box_remove (self->list, GTK_WIDGET (row));
  gtk_widget_set_visible (GTK_WIDGET (self->list), FALSE);
}

static void
add_copy (LanesFiles *self, GVariant *copy)
{
  g_autofree char *title = NULL;
  GtkWidget *row;
  const char *host_path;

  g_variant_get (copy, "(&s&s)", NULL, &host_path);
  title = g_markup_escape_text (host_path, -1);
  row = g_object_new (ADW_TYPE_ACTION_ROW, "title", title, "subtitle", _ ("Review Changes"),
                      "activatable", TRUE, "action-target", copy, "action-name", "files.review",
                      NULL);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row),
                             gtk_image_new_from_icon_name ("go-next-symbolic"));
  gtk_list_box_append (self->list, row);
  gtk_widget_set_visible (GTK_WIDGET (self->list), TRUE);
}

LANES_SUSPENDS static void
read_copies (LanesFiles *self)
{
  g_autoptr (LanesBusFiles) files = dup_files (self);
  g_autoptr (GVariant) copies = NULL;

  if (files == NULL)
    return;
  lanes_bus_files_call_list_copies (files, NULL, LANES_AWAIT);
  if (!lanes_bus_files_call_list_copies_finish (files, &copies, lanes_await (), NULL) ||
      self->refresher.stale)
    return;

  clear_copies (self);
  for (gsize i = 0; i < g_variant_n_children (copies); i++)
    {
      g_autoptr (GVariant) copy = g_variant_get_child_value (copies, i);

      add_copy (self, copy);
    }
}

static void
start_over (LanesFiles *self)
{
  clear_copies (self);
  lanes_refresher_poke (&self->refresher);
}

/* NULL if the person cancels, or chooses what the daemon cannot be told of. */
LANES_SUSPENDS static char *
choose_path (LanesFiles *self, GtkFileChooserAction action, const char *title)
{
  g_autoptr (GFile) folder = lanes_choose_file (GTK_WIDGET (self), action, title, NULL);
  g_autofree char *path = folder != NULL ? g_file_get_path (folder) : NULL;

  if (path != NULL && g_utf8_validate (path, -1, NULL))
    return g_steal_pointer (&path);
  if (folder != NULL)
    lanes_report_message (_ ("Choose something on this computer whose name is in UTF-8."));
  return NULL;
}

LANES_SUSPENDS static void
copy_in (LanesFiles *self, GtkFileChooserAction action)
{
  g_autoptr (LanesLaneItem) item = self->item != NULL ? g_object_ref (self->item) : NULL;
  g_autofree char *path =
      item != NULL ? choose_path (self, action, _ ("Choose What to Copy")) : NULL;

  if (path == NULL)
    return;
  lanes_copy_form_run (GTK_WIDGET (self), lanes_lane_item_get_name (item), path);
  start_over (self);
}

LANES_SUSPENDS static void
copy_file_in (LanesFiles *self)
{
  copy_in (self, GTK_FILE_CHOOSER_ACTION_OPEN);
}

LANES_SUSPENDS static void
copy_folder_in (LanesFiles *self)
{
  copy_in (self, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER);
}

static void
present_review (LanesFiles *self, const char *lane_path, const char *host_path)
{
  g_autoptr (LanesBusFiles) files = dup_files (self);

  if (files != NULL)
    lanes_window_present_dialog (LANES_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))),
                                 lanes_review_dialog_new (files, lane_path, host_path));
}

LANES_SUSPENDS static void
save_downloads (LanesFiles *self)
{
  g_autofree char *path =
      choose_path (self, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, _ ("Save the Lane’s Downloads"));

  if (path != NULL)
    present_review (self, LANES_GUEST_DOWNLOADS, path);
}

LANES_SUSPENDS static void
copy_out (LanesFiles *self)
{
  g_autoptr (LanesLaneItem) item = self->item != NULL ? g_object_ref (self->item) : NULL;
  g_autofree char *source = lanes_prompt_ask_text (
      &(LanesPrompt){ .heading = _ ("Copy a Folder Out"),
                      .body = _ ("Name it from the lane’s home. You choose where it goes next, and "
                                 "review its files before any is written."),
                      .verb = _ ("C_ontinue") },
      _ ("Folder in the Lane"), "");
  g_autofree char *path = source != NULL ? choose_path (self, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                                                        _ ("Copy Out of the Lane"))
                                         : NULL;

  if (path != NULL && item == self->item)
    present_review (self, source, path);
}

static void
on_copy_in (GtkWidget *widget, const char *name, GVariant *unused)
{
  LanesFiles *self = LANES_FILES (widget);

  lanes_fiber_spawn_for (self, copy_folder_in);
}

static void
on_copy_file_in (GtkWidget *widget, const char *name, GVariant *unused)
{
  LanesFiles *self = LANES_FILES (widget);

  lanes_fiber_spawn_for (self, copy_file_in);
}

static void
on_copy_out (GtkWidget *widget, const char *name, GVariant *unused)
{
  LanesFiles *self = LANES_FILES (widget);

  lanes_fiber_spawn_for (self, copy_out);
}

static void
on_downloads (GtkWidget *widget, const char *name, GVariant *unused)
{
  LanesFiles *self = LANES_FILES (widget);

  lanes_fiber_spawn_for (self, save_downloads);
}

static void
on_review (GtkWidget *widget, const char *name, GVariant *copy)
{
  const char *lane_path, *host_path;

  g_variant_get (copy, "(&s&s)", &lane_path, &host_path);
  present_review (LANES_FILES (widget), lane_path, host_path);
}

static void
lanes_files_dispose (GObject *object)
{
  LanesFiles *self = LANES_FILES (object);

  g_clear_object (&self->item);

  G_OBJECT_CLASS (lanes_files_parent_class)->dispose (object);
}

static void
lanes_files_class_init (LanesFilesClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const LanesSlot slots[] = {
    { "item", LANES_TYPE_LANE_ITEM, G_STRUCT_OFFSET (LanesFiles, item) },
  };

  G_OBJECT_CLASS (klass)->dispose = lanes_files_dispose;
  lanes_template_install_slots (G_OBJECT_CLASS (klass), slots, G_N_ELEMENTS (slots));
  gtk_widget_class_install_action (widget_class, "files.copy-in", NULL, on_copy_in);
  gtk_widget_class_install_action (widget_class, "files.copy-file-in", NULL, on_copy_file_in);
  gtk_widget_class_install_action (widget_class, "files.copy-out", NULL, on_copy_out);
  gtk_widget_class_install_action (widget_class, "files.downloads", NULL, on_downloads);
  gtk_widget_class_install_action (widget_class, "files.review", "(ss)", on_review);

  lanes_template_install (widget_class, "files");
  gtk_widget_class_bind_template_child (widget_class, LanesFiles, list);
}

static void
lanes_files_init (LanesFiles *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->refresher = LANES_REFRESHER_INIT (self, read_copies);
  g_signal_connect (self, "notify::item", G_CALLBACK (start_over), NULL);
  g_signal_connect (self, "map", G_CALLBACK (start_over), NULL);
}
