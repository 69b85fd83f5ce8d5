#include "config.h"

#include "lanes-approval-dialog.h"

#include <glib/gi18n.h>

#include "lanes-field.h"
#include "lanes-lane-actions.h"
#include "lanes-report.h"
#include "lanes-roster.h"
#include "lanes-screen-view.h"
#include "lanes-template.h"
#include "lanes-text.h"
#include "lanes-wrap.h"

#define WAKE_AFTER_MS 500
#define FOLLOW_UP_MS 1500
#define MAX_LINE 1000
#define MAX_EXACT 20000

struct _LanesApprovalDialog
{
  AdwWindow parent_instance;

  GtkLabel *summary;
  LanesField *task;
  LanesScreenView *screen;
  GtkLabel *host;
  LanesField *detail;
  LanesField *untrusted;
  LanesField *rule;
  GtkWidget *answers;
  GtkLabel *problem;
  GtkEntry *note;
  GtkWidget *wider_scopes;
  GtkWidget *run_button;

  LanesNeed *need;
  GSignalGroup *approval_signals;
  guint revision; /* of the card that is shown */
  guint wake_id;
  guint close_id;

  gboolean expects_more; /* a click was allowed, and its request may ask next */
};

G_DEFINE_FINAL_TYPE (LanesApprovalDialog, lanes_approval_dialog, ADW_TYPE_WINDOW)

static LanesBusApproval *
get_approval (LanesApprovalDialog *self)
{
  return lanes_need_get_approval (self->need);
}

static LanesLaneItem *
find_lane (LanesApprovalDialog *self)
{
  return lanes_roster_find_lane (lanes_roster_get_default (),
                                 lanes_need_get_lane_name (self->need));
}

static void
wake (gpointer data)
{
  LanesApprovalDialog *self = data;

  self->wake_id = 0;
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "approval.allow", TRUE);
}

/* A click or a key that was meant for what was here before must not allow what is here now. */
static void
put_allow_to_sleep (LanesApprovalDialog *self)
{
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "approval.allow", FALSE);
  g_clear_handle_id (&self->wake_id, g_source_remove);
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    self->wake_id = g_timeout_add_once (WAKE_AFTER_MS, wake, self);
}

static void
show_host (LanesApprovalDialog *self)
{
  g_autofree char *host =
      lanes_text_line (lanes_bus_approval_get_host (get_approval (self)), MAX_LINE);
  g_autofree char *domain =
      lanes_text_line (lanes_bus_approval_get_domain (get_approval (self)), MAX_LINE);
  const char *found = *domain != '\0' ? g_strrstr (host, domain) : NULL;
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  PangoAttribute *stress = pango_attr_weight_new (PANGO_WEIGHT_ULTRABOLD);

  if (found != NULL)
    {
      PangoAttribute *fade = pango_attr_foreground_alpha_new (G_MAXUINT16 * 6 / 10);

      fade->end_index = stress->start_index = found - host;
      stress->end_index = stress->start_index + strlen (domain);
      pango_attr_list_insert (attributes, fade);
    }
  pango_attr_list_insert (attributes, stress);
  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  lanes_wrap_set_text (self->host, host);
  gtk_label_set_attributes (self->host, attributes);
}

static void
show_block (LanesField *field, const char *text, gsize max_chars)
{
  g_autofree char *shown = lanes_text_block (text, max_chars);

  lanes_field_set_text (field, shown);
}

static void
show_lane (LanesApprovalDialog *self)
{
  LanesLaneItem *item = find_lane (self);
  GVariant *variant = lanes_bus_approval_get_target (get_approval (self));
  GdkRectangle target = { 0 };

  if (variant != NULL)
    g_variant_get (variant, "(iiii)", &target.x, &target.y, &target.width, &target.height);
  lanes_screen_view_set_item (self->screen, item);
  lanes_screen_view_set_target (self->screen, &target);
  gtk_widget_set_visible (GTK_WIDGET (self->screen),
                          item != NULL &&
                              lanes_feed_get_size (lanes_lane_item_get_feed (item)) != NULL);
  show_block (self->task,
              item != NULL ? lanes_bus_lane_get_task (lanes_lane_item_get_lane (item)) : NULL,
              MAX_LINE / 4);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "approval.take-over",
                                 gtk_widget_get_visible (GTK_WIDGET (self->screen)));
  self->expects_more = target.width > 0;
}

static void
show_card (LanesApprovalDialog *self)
{
  LanesBusApproval *approval = get_approval (self);
  gboolean is_help = lanes_need_get_kind (self->need) == LANES_NEED_HELP;
  LanesScope widest = lanes_enum_from_nick (
      LANES_TYPE_SCOPE, lanes_bus_approval_get_widest_scope (approval), LANES_SCOPE_ONCE);
  const char *detail = lanes_bus_approval_get_detail (approval);
  g_autofree char *summary = lanes_text_line (lanes_bus_approval_get_summary (approval), MAX_LINE);

  self->revision = lanes_bus_approval_get_revision (approval);
  gtk_window_set_title (GTK_WINDOW (self), lanes_need_get_title (self->need));
  lanes_wrap_set_text (self->summary, summary);
  show_lane (self);
  show_host (self);
  show_block (self->detail,
              g_strcmp0 (detail, "") > 0 ? detail : lanes_bus_approval_get_url (approval),
              MAX_EXACT);
  show_block (self->untrusted, lanes_bus_approval_get_untrusted (approval), MAX_EXACT);
  show_block (self->rule, lanes_bus_approval_get_rule (approval), MAX_LINE);

  gtk_entry_set_placeholder_text (self->note, is_help ? _ ("Your answer")
                                                      : _ ("If you deny, a note for the agent"));
  gtk_widget_set_visible (self->wider_scopes, !is_help && widest >= LANES_SCOPE_LANE);
  gtk_widget_set_visible (self->run_button, widest >= LANES_SCOPE_RUN);
  put_allow_to_sleep (self);
}

static void
set_need (LanesApprovalDialog *self, LanesNeed *need)
{
  g_clear_handle_id (&self->close_id, g_source_remove);
  g_object_set (self, "need", need, NULL);
  g_signal_group_set_target (self->approval_signals, get_approval (self));
  gtk_editable_set_text (GTK_EDITABLE (self->note), "");
  gtk_widget_set_sensitive (self->answers, TRUE);
  gtk_widget_grab_focus (GTK_WIDGET (self->note));
  show_card (self);
}

static void
close_now (gpointer data)
{
  LanesApprovalDialog *self = data;

  self->close_id = 0;
  gtk_window_close (GTK_WINDOW (self));
}

static void
on_needs_changed (LanesApprovalDialog *self)
{
  LanesLaneItem *item = find_lane (self);
  LanesNeed *next = item != NULL ? lanes_lane_item_get_need (item) : NULL;
  gboolean follows_up = self->expects_more && !gtk_widget_get_sensitive (self->answers);

  if (lanes_roster_find_need (lanes_roster_get_default (), lanes_need_get_id (self->need)) != NULL)
    return;
  if (!follows_up)
    gtk_window_close (GTK_WINDOW (self));
  else if (next != NULL && lanes_need_get_kind (next) == LANES_NEED_APPROVAL)
    set_need (self, next);
  else if (self->close_id == 0)
    self->close_id = g_timeout_add_once (FOLLOW_UP_MS, close_now, self);
}

/* On success the approval goes, and on_needs_changed() closes the dialog. */
static void
on_answered (GObject *approval, GAsyncResult *result, gpointer data)
{
  g_autoptr (LanesApprovalDialog) self = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GVariant) reply = g_dbus_proxy_call_finish (G_DBUS_PROXY (approval), result, &error);

  if (!gtk_widget_get_visible (GTK_WIDGET (self)))
    {
      if (error != NULL)
        lanes_report_error (error);
      return;
    }
  lanes_report_in_label (self->problem, error);
  if (error != NULL)
    gtk_widget_set_sensitive (self->answers, TRUE);
}

static const char *
get_note (LanesApprovalDialog *self)
{
  return gtk_editable_get_text (GTK_EDITABLE (self->note));
}

static void
allow (GtkWidget *widget, const char *name, GVariant *scope)
{
  LanesApprovalDialog *self = LANES_APPROVAL_DIALOG (widget);

  gtk_widget_set_sensitive (self->answers, FALSE);
  lanes_bus_approval_call_allow (get_approval (self), self->revision,
                                 g_variant_get_string (scope, NULL), NULL, on_answered,
                                 g_object_ref (self));
}

static void
deny (GtkWidget *widget, const char *name, GVariant *unused)
{
  LanesApprovalDialog *self = LANES_APPROVAL_DIALOG (widget);

  lanes_bus_approval_call_deny (get_approval (self), get_note (self), NULL, on_answered,
                                g_object_ref (self));
}

static void
answer (GtkWidget *widget, const char *name, GVariant *unused)
{
  LanesApprovalDialog *self = LANES_APPROVAL_DIALOG (widget);

  lanes_bus_approval_call_answer (get_approval (self), get_note (self), NULL, on_answered,
                                  g_object_ref (self));
}

static void
take_over (GtkWidget *widget, const char *name, GVariant *unused)
{
  LanesLaneItem *item = find_lane (LANES_APPROVAL_DIALOG (widget));

  gtk_window_close (GTK_WINDOW (widget));
  if (item != NULL)
    lanes_lane_actions_take_over (item);
}

static void
on_note_activated (LanesApprovalDialog *self)
{
  if (lanes_need_get_kind (self->need) == LANES_NEED_HELP && *get_note (self) != '\0')
    answer (GTK_WIDGET (self), NULL, NULL);
}

/* An answer in flight keeps the object alive after its window has gone. */
static void
on_hidden (LanesApprovalDialog *self)
{
  g_signal_handlers_disconnect_by_data (lanes_roster_get_needs (lanes_roster_get_default ()), self);
  g_signal_group_set_target (self->approval_signals, NULL);
  g_clear_handle_id (&self->wake_id, g_source_remove);
  g_clear_handle_id (&self->close_id, g_source_remove);
}

GtkWindow *
lanes_approval_dialog_new (LanesNeed *need)
{
  LanesApprovalDialog *self = g_object_new (LANES_TYPE_APPROVAL_DIALOG, NULL);

  set_need (self, need);
  g_signal_connect_object (lanes_roster_get_needs (lanes_roster_get_default ()), "items-changed",
                           G_CALLBACK (on_needs_changed), self,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  return GTK_WINDOW (self);
}

static void
lanes_approval_dialog_dispose (GObject *object)
{
  LanesApprovalDialog *self = LANES_APPROVAL_DIALOG (object);

  g_clear_object (&self->approval_signals);
  g_clear_object (&self->need);

  G_OBJECT_CLASS (lanes_approval_dialog_parent_class)->dispose (object);
}

static void
lanes_approval_dialog_class_init (LanesApprovalDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const LanesSlot slots[] = {
    { "need", LANES_TYPE_NEED, G_STRUCT_OFFSET (LanesApprovalDialog, need) },
  };

  G_OBJECT_CLASS (klass)->dispose = lanes_approval_dialog_dispose;
  lanes_template_install_slots (G_OBJECT_CLASS (klass), slots, G_N_ELEMENTS (slots));
  gtk_widget_class_install_action (widget_class, "approval.allow", "s", allow);
  gtk_widget_class_install_action (widget_class, "approval.deny", NULL, deny);
  gtk_widget_class_install_action (widget_class, "approval.answer", NULL, answer);
  gtk_widget_class_install_action (widget_class, "approval.take-over", NULL, take_over);

  g_type_ensure (LANES_TYPE_FIELD);
  g_type_ensure (LANES_TYPE_SCREEN_VIEW);
  lanes_template_install (widget_class, "approval-dialog");
  gtk_widget_class_bind_template_child (widget_class, LanesApprovalDialog, summary);
  gtk_widget_class_bind_template_child (widget_class, LanesApprovalDialog, task);
  gtk_widget_class_bind_template_child (widget_class, LanesApprovalDialog, screen);
  gtk_widget_class_bind_template_child (widget_class, LanesApprovalDialog, host);
  gtk_widget_class_bind_template_child (widget_class, LanesApprovalDialog, detail);
  gtk_widget_class_bind_template_child (widget_class, LanesApprovalDialog, untrusted);
  gtk_widget_class_bind_template_child (widget_class, LanesApprovalDialog, rule);
  gtk_widget_class_bind_template_child (widget_class, LanesApprovalDialog, answers);
  gtk_widget_class_bind_template_child (widget_class, LanesApprovalDialog, problem);
  gtk_widget_class_bind_template_child (widget_class, LanesApprovalDialog, note);
  gtk_widget_class_bind_template_child (widget_class, LanesApprovalDialog, wider_scopes);
  gtk_widget_class_bind_template_child (widget_class, LanesApprovalDialog, run_button);
  gtk_widget_class_bind_template_callback (widget_class, on_note_activated);
}

static void
lanes_approval_dialog_init (LanesApprovalDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->approval_signals = g_signal_group_new (G_TYPE_DBUS_PROXY);
  g_signal_group_connect_swapped (self->approval_signals, "g-properties-changed",
                                  G_CALLBACK (show_card), self);
  g_signal_connect (self, "map", G_CALLBACK (put_allow_to_sleep), NULL);
  g_signal_connect (self, "unmap", G_CALLBACK (on_hidden), NULL);
}
