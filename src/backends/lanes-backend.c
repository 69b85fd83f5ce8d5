#include "config.h"

#include "lanes-backend.h"

#include "lanes-error.h"

#include <glib/gi18n.h>

#define MAX_ID_LENGTH 32

G_DEFINE_INTERFACE (LanesBackend, lanes_backend, G_TYPE_OBJECT)

static guint notice_signal;
static guint breach_signal;
static guint progress_signal;
static guint reach_signal;

static GIOStream *
open_nothing (LanesBackend *self, const char *id, GCancellable *cancellable, GError **error)
{
  lanes_fail (error, LANES_ERROR_UNAVAILABLE, _ ("This lane has no connection but its wire."));
  return NULL;
}

static void
lanes_backend_default_init (LanesBackendInterface *iface)
{
  iface->open_screen = open_nothing;
  iface->accept = open_nothing;

  breach_signal = g_signal_new ("breach", LANES_TYPE_BACKEND, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_UINT);
  notice_signal = g_signal_new ("notice", LANES_TYPE_BACKEND, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_STRING);
  progress_signal = g_signal_new ("progress", LANES_TYPE_BACKEND, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_STRING);
  reach_signal = g_signal_new ("reach-changed", LANES_TYPE_BACKEND, G_SIGNAL_RUN_LAST, 0, NULL,
                               NULL, NULL, G_TYPE_NONE, 0);
}

LanesPlan *
lanes_plan_copy (const LanesPlan *self)
{
  LanesPlan *copy = g_memdup2 (self, sizeof *self);

  copy->image = g_strdup (self->image);
  copy->host = g_strdup (self->host);
  copy->authority = g_strdup (self->authority);
  copy->caveats = g_strdupv (self->caveats);
  return copy;
}

void
lanes_plan_free (LanesPlan *self)
{
  g_free (self->image);
  g_free (self->authority);
  g_free (self->host);
  g_strfreev (self->caveats);
  g_free (self);
}

gboolean
lanes_backend_id_is_valid (const char *id)
{
  gsize length = id != NULL ? strspn (id, "0123456789abcdef") : 0;

  return length > 0 && length <= MAX_ID_LENGTH && id[length] == '\0';
}

void
lanes_backend_emit_notice (LanesBackend *self, const char *id, const char *text)
{
  g_signal_emit (self, notice_signal, 0, id, text);
}

void
lanes_backend_emit_progress (LanesBackend *self, const char *id, const char *text)
{
  g_signal_emit (self, progress_signal, 0, id, text);
}

void
lanes_backend_emit_reach_changed (LanesBackend *self)
{
  g_signal_emit (self, reach_signal, 0);
}

gboolean
lanes_backend_can_reach (LanesBackend *self, const char *id)
{
  LanesBackendInterface *iface = LANES_BACKEND_GET_IFACE (self);

  return iface->can_reach == NULL || iface->can_reach (self, id);
}

void
lanes_backend_emit_breach (LanesBackend *self, const char *id, const char *text, LanesBreach breach)
{
  lanes_backend_emit_notice (self, id, text);
  g_signal_emit (self, breach_signal, 0, id, breach);
}

void
lanes_backend_probe (LanesBackend *self, GPtrArray *findings, GCancellable *cancellable)
{
  LANES_BACKEND_GET_IFACE (self)->probe (self, findings, cancellable);
}

LanesPlan *
lanes_backend_plan (LanesBackend *self,
                    const LanesOptions *options,
                    GCancellable *cancellable,
                    GError **error)
{
  return LANES_BACKEND_GET_IFACE (self)->plan (self, options, cancellable, error);
}

gboolean
lanes_backend_start (LanesBackend *self,
                     const char *id,
                     const LanesOptions *options,
                     const LanesPlan *plan,
                     GCancellable *cancellable,
                     GError **error)
{
  g_return_val_if_fail (lanes_backend_id_is_valid (id), FALSE);

  return LANES_BACKEND_GET_IFACE (self)->start (self, id, options, plan, cancellable, error);
}

GIOStream *
lanes_backend_open_wire (LanesBackend *self,
                         const char *id,
                         GCancellable *cancellable,
                         GError **error)
{
  g_return_val_if_fail (lanes_backend_id_is_valid (id), NULL);

  return LANES_BACKEND_GET_IFACE (self)->open_wire (self, id, cancellable, error);
}

GIOStream *
lanes_backend_open_screen (LanesBackend *self,
                           const char *id,
                           GCancellable *cancellable,
                           GError **error)
{
  g_return_val_if_fail (lanes_backend_id_is_valid (id), NULL);

  return LANES_BACKEND_GET_IFACE (self)->open_screen (self, id, cancellable, error);
}

GIOStream *
lanes_backend_accept (LanesBackend *self, const char *id, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (lanes_backend_id_is_valid (id), NULL);

  return LANES_BACKEND_GET_IFACE (self)->accept (self, id, cancellable, error);
}

gboolean
lanes_backend_set_frozen (LanesBackend *self,
                          const char *id,
                          gboolean frozen,
                          GCancellable *cancellable,
                          GError **error)
{
  g_return_val_if_fail (lanes_backend_id_is_valid (id), FALSE);

  return LANES_BACKEND_GET_IFACE (self)->set_frozen (self, id, frozen, cancellable, error);
}

gboolean
lanes_backend_read_memory (LanesBackend *self,
                           const char *id,
                           guint64 *bytes,
                           GCancellable *cancellable,
                           GError **error)
{
  g_return_val_if_fail (lanes_backend_id_is_valid (id), FALSE);

  return LANES_BACKEND_GET_IFACE (self)->read_memory (self, id, bytes, cancellable, error);
}

char *
lanes_backend_wait_for_exit (LanesBackend *self, const char *id, GCancellable *cancellable)
{
  g_return_val_if_fail (lanes_backend_id_is_valid (id), NULL);

  return LANES_BACKEND_GET_IFACE (self)->wait_for_exit (self, id, cancellable);
}

gboolean
lanes_backend_destroy (LanesBackend *self,
                       const char *id,
                       GCancellable *cancellable,
                       GError **error)
{
  g_return_val_if_fail (lanes_backend_id_is_valid (id), FALSE);

  return LANES_BACKEND_GET_IFACE (self)->destroy (self, id, cancellable, error);
}

GStrv
lanes_backend_list (LanesBackend *self, GCancellable *cancellable, GError **error)
{
  return LANES_BACKEND_GET_IFACE (self)->list (self, cancellable, error);
}

static gboolean
fail_as_unable (GError **error)
{
  return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                     _ ("A lane of this tier cannot do that here."));
}

gboolean
lanes_backend_park (LanesBackend *self,
                    const char *id,
                    LanesKeep keep,
                    GCancellable *cancellable,
                    GError **error)
{
  LanesBackendInterface *iface = LANES_BACKEND_GET_IFACE (self);

  g_return_val_if_fail (lanes_backend_id_is_valid (id), FALSE);

  return iface->park != NULL ? iface->park (self, id, keep, cancellable, error)
                             : fail_as_unable (error);
}

gboolean
lanes_backend_wake (LanesBackend *self,
                    const char *id,
                    const LanesOptions *options,
                    const LanesPlan *plan,
                    LanesKeep keep,
                    GCancellable *cancellable,
                    GError **error)
{
  LanesBackendInterface *iface = LANES_BACKEND_GET_IFACE (self);

  g_return_val_if_fail (lanes_backend_id_is_valid (id), FALSE);

  return iface->wake != NULL ? iface->wake (self, id, options, plan, keep, cancellable, error)
                             : fail_as_unable (error);
}

gboolean
lanes_backend_save (LanesBackend *self,
                    const char *id,
                    const char *save,
                    GCancellable *cancellable,
                    GError **error)
{
  LanesBackendInterface *iface = LANES_BACKEND_GET_IFACE (self);

  g_return_val_if_fail (lanes_backend_id_is_valid (id), FALSE);
  g_return_val_if_fail (lanes_backend_id_is_valid (save), FALSE);

  return iface->save != NULL ? iface->save (self, id, save, cancellable, error)
                             : fail_as_unable (error);
}

gboolean
lanes_backend_start_from (LanesBackend *self,
                          const char *id,
                          const char *save,
                          const LanesOptions *options,
                          const LanesPlan *plan,
                          GCancellable *cancellable,
                          GError **error)
{
  LanesBackendInterface *iface = LANES_BACKEND_GET_IFACE (self);

  g_return_val_if_fail (lanes_backend_id_is_valid (id), FALSE);
  g_return_val_if_fail (lanes_backend_id_is_valid (save), FALSE);

  return iface->start_from != NULL
             ? iface->start_from (self, id, save, options, plan, cancellable, error)
             : fail_as_unable (error);
}

gboolean
lanes_backend_drop_save (LanesBackend *self,
                         const char *save,
                         GCancellable *cancellable,
                         GError **error)
{
  LanesBackendInterface *iface = LANES_BACKEND_GET_IFACE (self);

  g_return_val_if_fail (lanes_backend_id_is_valid (save), FALSE);

  return iface->drop_save != NULL ? iface->drop_save (self, save, cancellable, error)
                                  : fail_as_unable (error);
}

void
lanes_backend_set_allowance (LanesBackend *self, guint64 bytes)
{
  LanesBackendInterface *iface = LANES_BACKEND_GET_IFACE (self);

  if (iface->set_allowance != NULL)
    iface->set_allowance (self, bytes);
}

gboolean
lanes_backend_set_memory_limit (LanesBackend *self,
                                const char *id,
                                guint64 bytes,
                                GCancellable *cancellable,
                                GError **error)
{
  LanesBackendInterface *iface = LANES_BACKEND_GET_IFACE (self);

  g_return_val_if_fail (lanes_backend_id_is_valid (id), FALSE);

  return iface->set_memory_limit != NULL
             ? iface->set_memory_limit (self, id, bytes, cancellable, error)
             : fail_as_unable (error);
}

gboolean
lanes_backend_read_disk (LanesBackend *self,
                         const char *id,
                         guint64 *bytes,
                         GCancellable *cancellable,
                         GError **error)
{
  LanesBackendInterface *iface = LANES_BACKEND_GET_IFACE (self);

  g_return_val_if_fail (lanes_backend_id_is_valid (id), FALSE);

  return iface->read_disk != NULL ? iface->read_disk (self, id, bytes, cancellable, error)
                                  : fail_as_unable (error);
}

GStrv
lanes_backend_list_saves (LanesBackend *self, GCancellable *cancellable, GError **error)
{
  LanesBackendInterface *iface = LANES_BACKEND_GET_IFACE (self);

  return iface->list_saves != NULL ? iface->list_saves (self, cancellable, error)
                                   : g_new0 (char *, 1);
}

char *
lanes_backend_dup_disk (LanesBackend *self, const char *id, char **nvram)
{
  return LANES_BACKEND_GET_IFACE (self)->dup_disk (self, id, nvram);
}
