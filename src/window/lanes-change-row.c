#include "config.h"

#include "lanes-change-row.h"

#include <glib/gi18n.h>

#include "lanes-template.h"
#include "lanes-text.h"

#define MAX_PATH 500
#define MAX_PATCH 30000

struct _LanesChangeRow
{
  AdwExpanderRow parent_instance;

  GtkCheckButton *choice;
  GtkLabel *patch;

  GVariant *change;
};

G_DEFINE_FINAL_TYPE (LanesChangeRow, lanes_change_row, ADW_TYPE_EXPANDER_ROW)

static const char *
get_text (LanesChangeRow *self, const char *key)
{
  const char *text = NULL;

  g_variant_lookup (self->change, key, "&s", &text);
  return text;
}

static PangoAttrList *
color_patch (const char *patch)
{
  PangoAttrList *attributes = pango_attr_list_new ();
  const char *end;

  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  for (const char *line = patch; *line != '\0'; line = *end != '\0' ? end + 1 : end)
    {
      PangoAttribute *tint[2];

      end = strchrnul (line, '\n');
      if (*line != '+' && *line != '-')
        continue;
      tint[0] = *line == '+' ? pango_attr_background_new (0x2600, 0xa200, 0x6900)
                             : pango_attr_background_new (0xe000, 0x1b00, 0x2400);
      tint[1] = pango_attr_background_alpha_new (G_MAXUINT16 / 4);
      for (gsize i = 0; i < G_N_ELEMENTS (tint); i++)
        {
          tint[i]->start_index = line - patch;
          tint[i]->end_index = end - patch;
          pango_attr_list_insert (attributes, tint[i]);
        }
    }
  return attributes;
}

static void
show_patch (LanesChangeRow *self)
{
  g_autofree char *patch =
      lanes_text_block (get_text (self, "patch") ?: get_text (self, "target"), MAX_PATCH);
  g_autoptr (PangoAttrList) attributes = color_patch (g_strchomp (patch));

  gtk_label_set_text (self->patch, *patch != '\0' ? patch : _ ("There is no text to compare"));
  gtk_label_set_attributes (self->patch, attributes);
}

static const char *
describe_kind (const char *change)
{
  static const char *const words[][2] = {
    { "added", N_ ("Added") },
    { "modified", N_ ("Changed") },
    { "deleted", N_ ("Deleted") },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    if (g_strcmp0 (change, words[i][0]) == 0)
      return _ (words[i][1]);
  return _ ("Cannot be copied");
}

static void
add_remark (GString *markup, const char *text)
{
  g_autofree char *line = lanes_text_line (text, MAX_PATH);
  g_autofree char *remark = g_markup_printf_escaped (" · <b>%s</b>", line);

  if (text != NULL)
    g_string_append (markup, remark);
}

GtkWidget *
lanes_change_row_new (GVariant *change)
{
  LanesChangeRow *self = g_object_new (LANES_TYPE_CHANGE_ROW, NULL);
  g_autoptr (GString) subtitle = NULL;
  g_autofree char *path = NULL;
  g_autofree char *title = NULL;
  gboolean conflict = FALSE;
  gboolean skipped;

  self->change = g_variant_ref (change);
  skipped = get_text (self, "skipped") != NULL;
  g_variant_lookup (change, "conflict", "b", &conflict);
  path = lanes_text_line (get_text (self, "path"), MAX_PATH);
  title = g_markup_escape_text (path, -1);
  subtitle = g_string_new (describe_kind (get_text (self, "change")));
  add_remark (subtitle, get_text (self, "skipped"));
  add_remark (subtitle, get_text (self, "runs_on_host"));
  add_remark (subtitle, conflict ? _ ("It would replace your own changes") : NULL);

  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (self), title);
  adw_expander_row_set_subtitle (ADW_EXPANDER_ROW (self), subtitle->str);
  gtk_widget_set_sensitive (GTK_WIDGET (self->choice), !skipped);
  gtk_check_button_set_active (self->choice,
                               !skipped && !conflict && get_text (self, "runs_on_host") == NULL);
  g_signal_connect (self, "notify::expanded", G_CALLBACK (show_patch), NULL);
  return GTK_WIDGET (self);
}

const char *
lanes_change_row_get_chosen_token (LanesChangeRow *self)
{
  return gtk_check_button_get_active (self->choice) ? get_text (self, "token") : NULL;
}

static void
lanes_change_row_dispose (GObject *object)
{
  LanesChangeRow *self = LANES_CHANGE_ROW (object);

  g_clear_pointer (&self->change, g_variant_unref);

  G_OBJECT_CLASS (lanes_change_row_parent_class)->dispose (object);
}

static void
lanes_change_row_class_init (LanesChangeRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = lanes_change_row_dispose;

  lanes_template_install (widget_class, "change-row");
  gtk_widget_class_bind_template_child (widget_class, LanesChangeRow, choice);
  gtk_widget_class_bind_template_child (widget_class, LanesChangeRow, patch);
}

static void
lanes_change_row_init (LanesChangeRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
