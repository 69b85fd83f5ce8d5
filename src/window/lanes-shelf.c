#include "config.h"

#include "lanes-shelf.h"

#include <glib/gi18n.h>

#include "lanes-refresher.h"
#include "lanes-report.h"
#include "lanes-roster.h"
#include "lanes-text.h"

#define MAX_TITLE 200
#define MAX_SUBTITLE 600

struct _LanesShelf
{
  AdwPreferencesGroup parent_instance;

  const LanesShelfKind *kind;
  LanesRefresher refresher;
  GPtrArray *rows;
  GPtrArray *next_rows; /* while it is being filled */
};

/* A chore and its row, as a button keeps them. */
typedef struct
{
  LanesShelf *shelf;
  const LanesChore *chore;
  char *name;
} Errand;

G_DEFINE_FINAL_TYPE (LanesShelf, lanes_shelf, ADW_TYPE_PREFERENCES_GROUP)

static void
refresh (LanesShelf *self)
{
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    lanes_refresher_poke (&self->refresher);
}

/* What changes one shelf may change those beside it. */
static void
refresh_page (LanesShelf *self)
{
  GtkWidget *page = gtk_widget_get_parent (GTK_WIDGET (self));

  for (GtkWidget *shelf = page != NULL ? gtk_widget_get_first_child (page) : NULL; shelf != NULL;
       shelf = gtk_widget_get_next_sibling (shelf))
    refresh (LANES_SHELF (shelf));
}

static gboolean
check_daemon (LanesShelf *self, LanesClient *client, GError **error)
{
  g_autofree char *name = g_strconcat (APP_ID ".", self->kind->interface, NULL);
  g_autoptr (GDBusInterface) interface =
      g_dbus_object_get_interface (G_DBUS_OBJECT (lanes_client_get_root (client)), name);

  return lanes_client_check_interface (interface, error) != NULL;
}

static Errand *
errand_new (LanesShelf *shelf, const LanesChore *chore, const char *name)
{
  return g_memdup2 (&(Errand){ shelf, chore, g_strdup (name) }, sizeof (Errand));
}

static void
errand_free (gpointer errand, GClosure *unused)
{
  g_free (((Errand *) errand)->name);
  g_free (errand);
}

LANES_SUSPENDS static void
run_errand (gpointer data)
{
  Errand *errand = data;
  g_autoptr (LanesShelf) self = errand->shelf;
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesClient) client = lanes_roster_dup_client (lanes_roster_get_default (), &error);

  if (client == NULL || !check_daemon (self, client, &error))
    lanes_report_error (error);
  else if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    errand->chore->run (GTK_WIDGET (self), client, errand->name);

  refresh_page (self);
  errand_free (errand, NULL);
}

static void
on_clicked (GtkButton *button, const Errand *errand)
{
  lanes_fiber_spawn (run_errand,
                     errand_new (g_object_ref (errand->shelf), errand->chore, errand->name), NULL);
}

/* @subject tells a screen reader which of several equal buttons this is. */
static GtkWidget *
create_button (LanesShelf *self, const LanesChore *chore, const char *name, const char *subject)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "valign", GTK_ALIGN_CENTER, "has-frame",
                                    chore->icon == NULL, NULL);
  g_autofree char *label = g_strdup_printf (_ ("%s: %s"), subject, _ (chore->label));

  if (chore->icon != NULL)
    g_object_set (button, "icon-name", chore->icon, "tooltip-text", _ (chore->label), NULL);
  else
    gtk_button_set_child (GTK_BUTTON (button), gtk_label_new (_ (chore->label)));
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  -1);
  g_signal_connect_data (button, "clicked", G_CALLBACK (on_clicked), errand_new (self, chore, name),
                         errand_free, 0);
  return button;
}

void
lanes_shelf_add (LanesShelf *self,
                 const char *name,
                 const char *title,
                 const char *subtitle,
                 const LanesChore *chores)
{
  g_autofree char *line = lanes_text_line (title, MAX_TITLE);
  g_autofree char *block = lanes_text_block (subtitle, MAX_SUBTITLE);
  g_autofree char *title_markup = g_markup_escape_text (line, -1);
  g_autofree char *subtitle_markup = g_markup_escape_text (block, -1);
  AdwActionRow *row =
      g_object_new (ADW_TYPE_ACTION_ROW, "title", title_markup, "subtitle", subtitle_markup, NULL);

  g_object_set_data (G_OBJECT (row), "chores", (gpointer) chores);
  for (; chores != NULL && chores->run != NULL; chores++)
    adw_action_row_add_suffix (row, create_button (self, chores, name, line));
  g_ptr_array_add (self->next_rows, g_object_ref_sink (row));
}

void
lanes_shelf_follow (LanesShelf *self, gpointer proxy, const char *signal)
{
  g_signal_handlers_disconnect_by_func (proxy, refresh, self);
  g_signal_connect_object (proxy, signal, G_CALLBACK (refresh), self, G_CONNECT_SWAPPED);
}

static gboolean
have_same_buttons (gpointer a, gpointer b)
{
  return g_object_get_data (a, "chores") == g_object_get_data (b, "chores") &&
         g_str_equal (adw_preferences_row_get_title (a), adw_preferences_row_get_title (b));
}

/* A row that is still there is kept, and with it the focus. */
static void
show_next_rows (LanesShelf *self)
{
  guint n_kept = 0;

  for (; n_kept < MIN (self->rows->len, self->next_rows->len) &&
         have_same_buttons (self->rows->pdata[n_kept], self->next_rows->pdata[n_kept]);
       n_kept++)
    adw_action_row_set_subtitle (self->rows->pdata[n_kept],
                                 adw_action_row_get_subtitle (self->next_rows->pdata[n_kept]));
  while (self->rows->len > n_kept)
    adw_preferences_group_remove (ADW_PREFERENCES_GROUP (self),
                                  g_ptr_array_remove_index (self->rows, self->rows->len - 1));
  for (guint i = n_kept; i < self->next_rows->len; i++)
    {
      g_ptr_array_add (self->rows, self->next_rows->pdata[i]);
      adw_preferences_group_add (ADW_PREFERENCES_GROUP (self), self->next_rows->pdata[i]);
    }
  g_ptr_array_set_size (self->next_rows, 0);
}

LANES_SUSPENDS static void
fill (LanesShelf *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesClient) client = lanes_roster_dup_client (lanes_roster_get_default (), &error);

  if (client == NULL || !check_daemon (self, client, &error) ||
      !self->kind->fill (self, lanes_client_get_root (client), &error))
    {
      g_autofree char *problem = lanes_report_describe (error);

      lanes_shelf_add (self, NULL, _ ("Not Available"), problem, NULL);
    }
  else if (self->next_rows->len == 0)
    lanes_shelf_add (self, NULL, _ (self->kind->if_empty), NULL, NULL);
  show_next_rows (self);
}

GtkWidget *
lanes_shelf_new (const LanesShelfKind *kind)
{
  LanesShelf *self = g_object_new (LANES_TYPE_SHELF, "title", _ (kind->title), "description",
                                   _ (kind->description), NULL);
  GtkWidget *buttons = g_object_new (GTK_TYPE_BOX, "spacing", 6, "margin-start", 6, NULL);

  self->kind = kind;
  for (const LanesChore *chore = kind->chores; chore->run != NULL; chore++)
    gtk_box_append (GTK_BOX (buttons), create_button (self, chore, NULL, _ (kind->title)));
  adw_preferences_group_set_header_suffix (ADW_PREFERENCES_GROUP (self), buttons);
  lanes_shelf_add (self, NULL, _ ("Reading…"), NULL, NULL);
  show_next_rows (self);
  return GTK_WIDGET (self);
}

static void
lanes_shelf_finalize (GObject *object)
{
  LanesShelf *self = LANES_SHELF (object);

  g_ptr_array_unref (self->rows);
  g_ptr_array_unref (self->next_rows);

  G_OBJECT_CLASS (lanes_shelf_parent_class)->finalize (object);
}

static void
lanes_shelf_class_init (LanesShelfClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_shelf_finalize;
}

static void
lanes_shelf_init (LanesShelf *self)
{
  self->rows = g_ptr_array_new ();
  self->next_rows = g_ptr_array_new_with_free_func (g_object_unref);
  self->refresher = LANES_REFRESHER_INIT (self, fill);
  g_signal_connect_after (self, "map", G_CALLBACK (refresh), NULL);
  g_signal_connect_object (lanes_roster_get_default (), "notify::connected", G_CALLBACK (refresh),
                           self, G_CONNECT_SWAPPED);
}
