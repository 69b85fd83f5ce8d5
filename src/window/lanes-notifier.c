#include "config.h"

#include "lanes-notifier.h"

#include <glib/gi18n.h>

#include "lanes-roster.h"
#include "lanes-settings.h"

struct _LanesNotifier
{
  GObject parent_instance;

  GApplication *application;
  GHashTable *sent; /* a lane's name → the id of the need that its notification is about */
};

G_DEFINE_FINAL_TYPE (LanesNotifier, lanes_notifier, G_TYPE_OBJECT)

static gboolean
person_is_looking (void)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  for (GList *link = windows; link != NULL; link = link->next)
    if (gtk_window_is_active (link->data))
      return TRUE;
  return FALSE;
}

/* Some notification servers read a body as markup and some do not, so it must be right as both. */
static char *
defuse_markup (const char *text)
{
  g_autoptr (GString) body = g_string_new (text);

  g_string_replace (body, "&", "＆", 0);
  g_string_replace (body, "<", "‹", 0);
  g_string_replace (body, ">", "›", 0);
  return g_strdup (body->str);
}

static void
announce (LanesNotifier *self, LanesNeed *need)
{
  const char *lane_name = lanes_need_get_lane_name (need);
  /* Translators: a lane's name and what it needs, as in “order-parts: Purchase”. */
  g_autofree char *title = g_strdup_printf (_ ("%s: %s"), lane_name, lanes_need_get_title (need));
  g_autofree char *body = defuse_markup (lanes_need_get_summary (need));
  g_autoptr (GNotification) notification = g_notification_new (title);

  g_notification_set_body (notification, body);
  g_notification_set_default_action_and_target (notification, "app.attend", "s",
                                                lanes_need_get_id (need));
  g_application_send_notification (self->application, lane_name, notification);
  g_hash_table_insert (self->sent, g_strdup (lane_name), g_strdup (lanes_need_get_id (need)));
}

static gboolean
withdraw (gpointer lane_name, gpointer id, gpointer data)
{
  LanesNotifier *self = data;

  g_application_withdraw_notification (self->application, lane_name);
  return TRUE;
}

static void
on_needs_changed (LanesNotifier *self,
                  guint position,
                  guint removed,
                  guint added,
                  GListModel *needs)
{
  g_autoptr (GHashTable) answered = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GHashTableIter iter;
  gpointer lane_name, id;

  g_hash_table_iter_init (&iter, self->sent);
  while (g_hash_table_iter_next (&iter, &lane_name, &id))
    if (lanes_roster_find_need (lanes_roster_get_default (), id) == NULL)
      {
        g_hash_table_add (answered, g_strdup (lane_name));
        withdraw (lane_name, id, self);
        g_hash_table_iter_remove (&iter);
      }
  if (person_is_looking () || !g_settings_get_boolean (lanes_settings_get_default (), "notify"))
    return;

  /* One at a time for each lane, so that a lane that asks without end cannot flood the desktop. */
  for (guint i = 0; i < g_list_model_get_n_items (needs); i++)
    {
      g_autoptr (LanesNeed) need = g_list_model_get_item (needs, i);
      const char *name = lanes_need_get_lane_name (need);
      gboolean is_news =
          (i >= position && i < position + added) || g_hash_table_contains (answered, name);

      if (is_news && !g_hash_table_contains (self->sent, name))
        announce (self, need);
    }
}

LanesNotifier *
lanes_notifier_new (GtkApplication *application)
{
  LanesNotifier *self = g_object_new (LANES_TYPE_NOTIFIER, NULL);

  self->application = G_APPLICATION (application);
  if (g_application_get_dbus_connection (self->application) != NULL)
    g_signal_connect_object (lanes_roster_get_needs (lanes_roster_get_default ()), "items-changed",
                             G_CALLBACK (on_needs_changed), self, G_CONNECT_SWAPPED);
  return self;
}

static void
lanes_notifier_finalize (GObject *object)
{
  LanesNotifier *self = LANES_NOTIFIER (object);

  g_hash_table_foreach_remove (self->sent, withdraw, self);
  g_clear_pointer (&self->sent, g_hash_table_unref);

  G_OBJECT_CLASS (lanes_notifier_parent_class)->finalize (object);
}

static void
lanes_notifier_class_init (LanesNotifierClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_notifier_finalize;
}

static void
lanes_notifier_init (LanesNotifier *self)
{
  self->sent = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}
