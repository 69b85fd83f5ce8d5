#include "config.h"

#include "lanes-site-row.h"

#include <glib/gi18n.h>

#include "lanes-report.h"
#include "lanes-template.h"
#include "lanes-text.h"

#define MAX_SITE 300

struct _LanesSiteRow
{
  GtkListBoxRow parent_instance;

  GtkImage *icon;
  GtkLabel *label;
  GtkLabel *caption;
  GtkButton *button;

  LanesBusSites *sites;
  char *site;
  gboolean refused;
};

G_DEFINE_FINAL_TYPE (LanesSiteRow, lanes_site_row, GTK_TYPE_LIST_BOX_ROW)

void
lanes_site_row_update (LanesSiteRow *self, guint reached, guint denied, gboolean refused)
{
  g_autofree char *caption = g_strdup_printf (_ ("Passed: %u · Denied: %u"), reached, denied);
  g_autofree char *name =
      g_strdup_printf (refused ? _ ("Allow %s") : _ ("Block %s"), gtk_label_get_text (self->label));

  self->refused = refused;
  gtk_label_set_text (self->caption, caption);
  gtk_image_set_from_icon_name (self->icon,
                                refused ? "action-unavailable-symbolic" : "object-select-symbolic");
  gtk_button_set_label (self->button, refused ? _ ("Allow") : _ ("Block"));
  gtk_accessible_reset_relation (GTK_ACCESSIBLE (self->button),
                                 GTK_ACCESSIBLE_RELATION_LABELLED_BY);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  name, -1);
}

static void
on_clicked (LanesSiteRow *self)
{
  if (self->refused)
    lanes_bus_sites_call_allow (self->sites, self->site, NULL, lanes_report_call, NULL);
  else
    lanes_bus_sites_call_block (self->sites, self->site, NULL, lanes_report_call, NULL);
}

LanesSiteRow *
lanes_site_row_new (LanesBusSites *sites, const char *site)
{
  LanesSiteRow *self = g_object_new (LANES_TYPE_SITE_ROW, NULL);
  g_autofree char *shown = lanes_text_line (site, MAX_SITE);

  self->sites = g_object_ref (sites);
  self->site = g_strdup (site);
  gtk_label_set_text (self->label, shown);
  return self;
}

static void
lanes_site_row_dispose (GObject *object)
{
  LanesSiteRow *self = LANES_SITE_ROW (object);

  g_clear_object (&self->sites);
  g_clear_pointer (&self->site, g_free);

  G_OBJECT_CLASS (lanes_site_row_parent_class)->dispose (object);
}

static void
lanes_site_row_class_init (LanesSiteRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = lanes_site_row_dispose;

  lanes_template_install (widget_class, "site-row");
  gtk_widget_class_bind_template_child (widget_class, LanesSiteRow, icon);
  gtk_widget_class_bind_template_child (widget_class, LanesSiteRow, label);
  gtk_widget_class_bind_template_child (widget_class, LanesSiteRow, caption);
  gtk_widget_class_bind_template_child (widget_class, LanesSiteRow, button);
  gtk_widget_class_bind_template_callback (widget_class, on_clicked);
}

static void
lanes_site_row_init (LanesSiteRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
