#include "config.h"

#include "lanes-verify-dialog.h"

#include <glib/gi18n.h>

#include "lanes-model.h"
#include "lanes-template.h"
#include "lanes-text.h"
#include "lanes-work-bar.h"

#define MAX_TEXT 600

/* What is tested. The texts are untranslated. */
typedef struct
{
  const char *title;
  const char *working;
  const char *outcomes[LANES_HEALTH_ERROR + 1]; /* by the worst finding */
  LANES_SUSPENDS GVariant *(*test) (LanesClient *client,
                                    const char *name,
                                    GCancellable *cancellable,
                                    GError **error);
} Subject;

struct _LanesVerifyDialog
{
  AdwWindow parent_instance;

  LanesWorkBar *work;
  AdwPreferencesGroup *group;

  const Subject *subject;
  char *name;
  GPtrArray *rows;
};

G_DEFINE_FINAL_TYPE (LanesVerifyDialog, lanes_verify_dialog, ADW_TYPE_WINDOW)

static const struct
{
  const char *icon;
  const char *style;
  const char *word;
} looks[] = {
  [LANES_HEALTH_OK] = { "object-select-symbolic", "success", N_ ("Passed") },
  [LANES_HEALTH_WARNING] = { "dialog-warning-symbolic", "warning", N_ ("Warning") },
  [LANES_HEALTH_ERROR] = { "dialog-error-symbolic", "error", N_ ("Failed") },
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
  g_ptr_array_add (self->rows, row);
}

/* The worst first, so that nobody has to look for it. */
static void
show_findings (LanesVerifyDialog *self, GVariant *findings)
{
  const char *nick, *summary, *fix;
  GVariantIter iter;

  for (int health = LANES_HEALTH_ERROR; health >= LANES_HEALTH_OK; health--)
    {
      if (self->rows->len == 0)
        adw_preferences_group_set_title (self->group, _ (self->subject->outcomes[health]));
      g_variant_iter_init (&iter, findings);
      while (g_variant_iter_next (&iter, "(&s&s&s&s)", NULL, &nick, &summary, &fix))
        if (lanes_enum_from_nick (LANES_TYPE_HEALTH, nick, LANES_HEALTH_WARNING) == health)
          add_finding (self, (LanesHealth) health, summary, fix);
    }
}

LANES_SUSPENDS static void
run_tests (LanesVerifyDialog *self)
{
  g_autoptr (GCancellable) cancellable =
      lanes_work_bar_begin (self->work, _ (self->subject->working));
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesClient) client = lanes_work_connect (cancellable, &error);
  g_autoptr (GVariant) findings =
      client != NULL ? self->subject->test (client, self->name, cancellable, &error) : NULL;

  if (findings != NULL)
    show_findings (self, findings);
  lanes_work_bar_end (self->work, NULL, error);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "verify.start", TRUE);
}

static void
start (GtkWidget *widget, const char *name, GVariant *unused)
{
  LanesVerifyDialog *self = LANES_VERIFY_DIALOG (widget);

  while (self->rows->len > 0)
    adw_preferences_group_remove (self->group,
                                  g_ptr_array_remove_index (self->rows, self->rows->len - 1));
  adw_preferences_group_set_title (self->group, "");
  gtk_widget_action_set_enabled (widget, name, FALSE);
  lanes_fiber_spawn_for (self, run_tests);
}

/* Takes @name. */
static GtkWindow *
create (const Subject *subject, char *name)
{
  LanesVerifyDialog *self =
      g_object_new (LANES_TYPE_VERIFY_DIALOG, "title", _ (subject->title), NULL);

  self->subject = subject;
  self->name = name;
  gtk_widget_activate_action (GTK_WIDGET (self), "verify.start", NULL);
  return GTK_WINDOW (self);
}

LANES_SUSPENDS static GVariant *
test_lane (LanesClient *client, const char *name, GCancellable *cancellable, GError **error)
{
  LanesBusFiles *files = lanes_work_find_files (client, name, error);
  GVariant *findings = NULL;

  if (files == NULL)
    return NULL;
  lanes_bus_files_call_verify (files, cancellable, LANES_AWAIT);
  lanes_bus_files_call_verify_finish (files, &findings, lanes_await (), error);
  return findings;
}

GtkWindow *
lanes_verify_dialog_new (LanesBusFiles *files)
{
  static const Subject lane = {
    N_ ("The Lane’s Walls"),
    N_ ("Testing from inside the lane…"),
    { N_ ("No test found a way out."), N_ ("No way out, but note the warnings."),
      N_ ("A wall does not hold.") },
    test_lane,
  };

  return create (&lane, lanes_work_dup_lane_name (files));
}

LANES_SUSPENDS static GVariant *
test_host (LanesClient *client, const char *name, GCancellable *cancellable, GError **error)
{
  LanesBusHosts *hosts = lanes_bus_object_peek_hosts (lanes_client_get_root (client));
  GVariant *findings = NULL;

  lanes_bus_hosts_call_check (hosts, name, cancellable, LANES_AWAIT);
  lanes_bus_hosts_call_check_finish (hosts, &findings, lanes_await (), error);
  return findings;
}

GtkWindow *
lanes_verify_dialog_new_for_host (const char *name)
{
  static const Subject host = {
    N_ ("The Host’s Health"),
    N_ ("Connecting to the host…"),
    { N_ ("Lanes can run there."), N_ ("It works, but note the warnings."),
      N_ ("Something is missing there.") },
    test_host,
  };

  return create (&host, g_strdup (name));
}

LANES_SUSPENDS static GVariant *
test_computer (LanesClient *client, const char *unused, GCancellable *cancellable, GError **error)
{
  LanesBusFleet *fleet = lanes_client_get_fleet (client);
  GVariant *findings = NULL;

  lanes_bus_fleet_call_diagnose (fleet, cancellable, LANES_AWAIT);
  lanes_bus_fleet_call_diagnose_finish (fleet, &findings, lanes_await (), error);
  return findings;
}

GtkWindow *
lanes_verify_dialog_new_for_computer (void)
{
  static const Subject computer = {
    N_ ("This Computer"),
    N_ ("Checking what Lanes needs…"),
    { N_ ("Lanes has all that it needs."), N_ ("It works, but note the warnings."),
      N_ ("Something is missing.") },
    test_computer,
  };

  return create (&computer, NULL);
}

static void
lanes_verify_dialog_finalize (GObject *object)
{
  LanesVerifyDialog *self = LANES_VERIFY_DIALOG (object);

  g_free (self->name);
  g_ptr_array_unref (self->rows);

  G_OBJECT_CLASS (lanes_verify_dialog_parent_class)->finalize (object);
}

static void
lanes_verify_dialog_class_init (LanesVerifyDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = lanes_verify_dialog_finalize;
  gtk_widget_class_install_action (widget_class, "verify.start", NULL, start);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);

  g_type_ensure (LANES_TYPE_WORK_BAR);
  lanes_template_install (widget_class, "verify-dialog");
  gtk_widget_class_bind_template_child (widget_class, LanesVerifyDialog, work);
  gtk_widget_class_bind_template_child (widget_class, LanesVerifyDialog, group);
}

static void
lanes_verify_dialog_init (LanesVerifyDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->rows = g_ptr_array_new ();
}
