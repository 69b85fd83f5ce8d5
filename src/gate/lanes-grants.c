#include "lanes-grants.h"

struct _LanesGrants
{
  GObject parent_instance;
  GHashTable *keys;
};

static guint changed_signal;

G_DEFINE_FINAL_TYPE (LanesGrants, lanes_grants, G_TYPE_OBJECT)

static void
lanes_grants_finalize (GObject *object)
{
  g_hash_table_unref (LANES_GRANTS (object)->keys);
  G_OBJECT_CLASS (lanes_grants_parent_class)->finalize (object);
}

static void
lanes_grants_class_init (LanesGrantsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_grants_finalize;
  changed_signal = g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void
lanes_grants_init (LanesGrants *self)
{
  self->keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

LanesGrants *
lanes_grants_new (void)
{
  return g_object_new (LANES_TYPE_GRANTS, NULL);
}

void
lanes_grants_add (LanesGrants *self, const char *key)
{
  if (g_hash_table_add (self->keys, g_strdup (key)))
    g_signal_emit (self, changed_signal, 0);
}

gboolean
lanes_grants_contain (LanesGrants *self, const char *key)
{
  return g_hash_table_contains (self->keys, key);
}

GStrv
lanes_grants_list (LanesGrants *self)
{
  g_autofree GStrv keys = (GStrv) g_hash_table_get_keys_as_array (self->keys, NULL);

  return g_strdupv (keys);
}
