#include "config.h"

#include "lanes-verify-dialog.h"

#include <glib/gi18n.h>

#include "lanes-model.h"
#include "lanes-report.h"
#include "lanes-template.h"
#include "lanes-text.h"

#define MAX_TEXT 600

struct _LanesVerifyDialog
{
  AdwWindow parent_instance;

  GtkWidget *spinner;
  AdwPreferencesGroup *group;

  LanesBusFiles *files;
};

G_DEFINE_FINAL_TYPE (LanesVerifyDialog, lanes_verify_dialog, ADW_TYPE_WINDOW)

static const struct
{
  const char *icon;
  const char *style;
  const char *word;
} looks[] = {
  [LANES_HEALTH_OK] = { "object-select-symbolic", "success", N_ ("Holds") },
  [LANES_HEALTH_WARNING] = { "dialog-warning-symbolic", "warning", N_ ("Warning") },
  [LANES_HEALTH_ERROR] = { "dialog-error-symbolic", "error", N_ ("Does Not Hold") },
};

static char *
make_markup (const char *text)
{
  g_autofree char *shown = lanes_text_block (text, MAX_TEXT);

  return g_markup_escape_text (shown, -1);
}

static void
add_finding (LanesVerifyDialog *self, LanesHealth health, const char *summary, const char *fix)
{
  g_autofree char *title = make_markup (summary);
  g_autofree char *subtitle = make_markup (fix);
  AdwActionRow *row =
      g_object_new (ADW_TYPE_ACTION_ROW, "title", title, "subtitle", subtitle, NULL);
  GtkWidget *icon = gtk_image_new_from_icon_name (looks[health].icon);

  gtk_widget_add_css_class (icon, looks[health].style);
  gtk_accessible_update_property (GTK_ACCESSIBLE (icon), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ (looks[health].word), -1);
  adw_action_row_add_prefix (row, icon);
  adw_preferences_group_add (self->group, GTK_WIDGET (row));
}

static void
show_findings (LanesVerifyDialog *self, GVariant *findings)
{
  const char *nick, *summary, *fix;
  gboolean breached = FALSE;
  GVariantIter iter;

  g_variant_iter_init (&iter, findings);
  while (g_variant_iter_next (&iter, "(&s&s&s&s)", NULL, &nick, &summary, &fix))
    {
      LanesHealth health = lanes_enum_from_nick (LANES_TYPE_HEALTH, nick, LANES_HEALTH_WARNING);

      breached |= health == LANES_HEALTH_ERROR;
      add_finding (self, health, summary, fix);
    }
  adw_preferences_group_set_description (self->group, breached ? _ ("A wall does not hold.")
                                                               : _ ("No test found a way out."));
}

LANES_SUSPENDS static void
verify (LanesVerifyDialog *self)
{
  g_autoptr (GVariant) findings = NULL;
  g_autoptr (GError) error = NULL;

  lanes_bus_files_call_verify (self->files, NULL, LANES_AWAIT);
  if (lanes_bus_files_call_verify_finish (self->files, &findings, lanes_await (), &error))
    show_findings (self, findings);
  else
    {
      g_autofree char *problem = lanes_report_describe (error);

      adw_preferences_group_set_description (self->group, _ ("The walls could not be tested."));
      add_finding (self, LANES_HEALTH_WARNING, problem, NULL);
    }
  gtk_widget_set_visible (self->spinner, FALSE);
}

GtkWindow *
lanes_verify_dialog_new (LanesBusFiles *files)
{
  LanesVerifyDialog *self = g_object_new (LANES_TYPE_VERIFY_DIALOG, NULL);

  self->files = g_object_ref (files);
  lanes_fiber_spawn_for (self, verify);
  return GTK_WINDOW (self);
}

static void
lanes_verify_dialog_dispose (GObject *object)
{
  LanesVerifyDialog *self = LANES_VERIFY_DIALOG (object);

  g_clear_object (&self->files);

  G_OBJECT_CLASS (lanes_verify_dialog_parent_class)->dispose (object);
}

static void
lanes_verify_dialog_class_init (LanesVerifyDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = lanes_verify_dialog_dispose;

  lanes_template_install (widget_class, "verify-dialog");
  gtk_widget_class_bind_template_child (widget_class, LanesVerifyDialog, spinner);
  gtk_widget_class_bind_template_child (widget_class, LanesVerifyDialog, group);
}

static void
lanes_verify_dialog_init (LanesVerifyDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
