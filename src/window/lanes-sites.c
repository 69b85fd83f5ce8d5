#include "config.h"

#include "lanes-sites.h"

#include <glib/gi18n.h>

#include "lanes-lane-item.h"
#include "lanes-refresher.h"
#include "lanes-report.h"
#include "lanes-site-row.h"
#include "lanes-template.h"

#define MAX_ROWS 300

struct _LanesSites
{
  AdwBin parent_instance;

  GtkListBox *list;
  GtkEditable *entry;

  LanesLaneItem *item;
  GSignalGroup *item_signals;
  GHashTable *rows; /* a site → its LanesSiteRow */
  LanesRefresher refresher;
};

G_DEFINE_FINAL_TYPE (LanesSites, lanes_sites, ADW_TYPE_BIN)

static void
show_sites (LanesSites *self, LanesBusSites *sites, GVariant *list)
{
  GVariantIter iter;
  const char *site;
  guint reached, denied;
  gboolean refused;

  g_variant_iter_init (&iter, list);
  while (g_variant_iter_next (&iter, "(&suub)", &site, &reached, &denied, &refused))
    {
      LanesSiteRow *row = g_hash_table_lookup (self->rows, site);

      if (row == NULL && g_hash_table_size (self->rows) < MAX_ROWS)
        {
          row = lanes_site_row_new (sites, site);
          g_hash_table_insert (self->rows, g_strdup (site), row);
          gtk_list_box_append (self->list, GTK_WIDGET (row));
        }
      if (row != NULL)
        lanes_site_row_update (row, reached, denied, refused);
    }
}

LANES_SUSPENDS static void
read_sites (LanesSites *self)
{
  g_autoptr (LanesLaneItem) item = self->item != NULL ? g_object_ref (self->item) : NULL;
  g_autoptr (LanesBusSites) sites =
      item != NULL ? lanes_bus_object_get_sites (lanes_lane_item_get_object (item)) : NULL;
  g_autoptr (GVariant) list = NULL;

  if (sites == NULL)
    return;
  lanes_bus_sites_call_list (sites, NULL, LANES_AWAIT);
  if (lanes_bus_sites_call_list_finish (sites, &list, lanes_await (), NULL) && item == self->item)
    show_sites (self, sites, list);
}

static void
mark_stale (LanesSites *self)
{
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    lanes_refresher_poke (&self->refresher);
}

static void
on_decided (GObject *sites, GAsyncResult *result, gpointer data)
{
  g_autofree char *message = data;

  lanes_report_outcome (sites, result, message);
}

static void
on_allow (LanesSites *self)
{
  const char *site = gtk_editable_get_text (self->entry);

  lanes_bus_sites_call_allow (lanes_bus_object_peek_sites (lanes_lane_item_get_object (self->item)),
                              site, NULL, on_decided, g_strdup_printf (_ ("Allowed %s"), site));
}

static void
on_block (LanesSites *self)
{
  const char *site = gtk_editable_get_text (self->entry);

  lanes_bus_sites_call_block (lanes_bus_object_peek_sites (lanes_lane_item_get_object (self->item)),
                              site, NULL, on_decided, g_strdup_printf (_ ("Blocked %s"), site));
}

static gboolean
remove_row (gpointer site, gpointer row, gpointer list)
{
  gtk_list_box_remove (list, row);
  return TRUE;
}

static void
on_item_changed (LanesSites *self)
{
  g_signal_group_set_target (self->item_signals, self->item);
  g_hash_table_foreach_remove (self->rows, remove_row, self->list);
  mark_stale (self);
}

static void
lanes_sites_dispose (GObject *object)
{
  LanesSites *self = LANES_SITES (object);

  g_clear_object (&self->item_signals);
  g_clear_pointer (&self->rows, g_hash_table_unref);
  g_clear_object (&self->item);

  G_OBJECT_CLASS (lanes_sites_parent_class)->dispose (object);
}

static void
lanes_sites_class_init (LanesSitesClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const LanesSlot slots[] = {
    { "item", LANES_TYPE_LANE_ITEM, G_STRUCT_OFFSET (LanesSites, item) },
  };

  G_OBJECT_CLASS (klass)->dispose = lanes_sites_dispose;
  lanes_template_install_slots (G_OBJECT_CLASS (klass), slots, G_N_ELEMENTS (slots));

  lanes_template_install (widget_class, "sites");
  gtk_widget_class_bind_template_child (widget_class, LanesSites, list);
  gtk_widget_class_bind_template_child (widget_class, LanesSites, entry);
  gtk_widget_class_bind_template_callback (widget_class, on_allow);
  gtk_widget_class_bind_template_callback (widget_class, on_block);
}

static void
lanes_sites_init (LanesSites *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->rows = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->refresher = LANES_REFRESHER_INIT (self, read_sites);
  self->item_signals = g_signal_group_new (LANES_TYPE_LANE_ITEM);
  g_signal_group_connect_swapped (self->item_signals, "history-grew", G_CALLBACK (mark_stale),
                                  self);
  g_signal_connect (self, "notify::item", G_CALLBACK (on_item_changed), NULL);
  g_signal_connect (self, "map", G_CALLBACK (mark_stale), NULL);
}
