/* What a tier must be able to do. Nothing above this interface asks which tier it is.
 *
 * A backend knows a lane by its id, a short hexadecimal string, and touches only the lanes of this
 * instance. Its signal "notice" (const char *id, const char *text) tells the person of something
 * that it did to a lane, such as ending a process that passed the memory cap.
 */
#pragma once

#include "lanes-fiber.h"
#include "lanes-finding.h"
#include "lanes-options.h"

/* What a lane will be like on this host, known before it starts. */
typedef struct
{
  char *image;
  guint64 memory_limit;    /* its hard cap */
  guint64 memory_expected; /* what it is likely to cost the host: its reservation */
  guint start_seconds;     /* how long a start may take before it counts as failed */
  gboolean has_guest;      /* lanes-guest runs in it */
  gboolean has_own_screen; /* its screen comes from open_screen(), not over the wire */
  GStrv caveats;           /* short translated notes on what is weaker or slower than usual */
} LanesPlan;

void lanes_plan_free (LanesPlan *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesPlan, lanes_plan_free)

#define LANES_TYPE_BACKEND (lanes_backend_get_type ())
G_DECLARE_INTERFACE (LanesBackend, lanes_backend, LANES, BACKEND, GObject)

/* Each method is described at its function below. Only open_screen and accept may be left out. */
struct _LanesBackendInterface
{
  GTypeInterface parent_iface;

  void (*probe) (LanesBackend *self, GPtrArray *findings, GCancellable *cancellable);
  LanesPlan *(*plan) (LanesBackend *self,
                      const LanesOptions *options,
                      GCancellable *cancellable,
                      GError **error);
  gboolean (*start) (LanesBackend *self,
                     const char *id,
                     const LanesOptions *options,
                     const LanesPlan *plan,
                     GCancellable *cancellable,
                     GError **error);
  GIOStream *(*open_wire) (LanesBackend *self,
                           const char *id,
                           GCancellable *cancellable,
                           GError **error);
  GIOStream *(*open_screen) (LanesBackend *self,
                             const char *id,
                             GCancellable *cancellable,
                             GError **error);
  GIOStream *(*accept) (LanesBackend *self,
                        const char *id,
                        GCancellable *cancellable,
                        GError **error);
  gboolean (*set_frozen) (LanesBackend *self,
                          const char *id,
                          gboolean frozen,
                          GCancellable *cancellable,
                          GError **error);
  gboolean (*read_memory) (LanesBackend *self,
                           const char *id,
                           guint64 *bytes,
                           GCancellable *cancellable,
                           GError **error);
  char *(*wait_for_exit) (LanesBackend *self, const char *id, GCancellable *cancellable);
  gboolean (*destroy) (LanesBackend *self,
                       const char *id,
                       GCancellable *cancellable,
                       GError **error);
  GStrv (*list) (LanesBackend *self, GCancellable *cancellable, GError **error);

  /* Only for a tier that boots disk images. */
  char *(*dup_disk) (LanesBackend *self, const char *id, char **nvram);
};

/* Adds a LanesFinding for each thing that the tier needs or enforces. */
LANES_SUSPENDS void
lanes_backend_probe (LanesBackend *self, GPtrArray *findings, GCancellable *cancellable);

/* Checks that such a lane can run here, and creates nothing. The error names the fix. */
LANES_SUSPENDS LanesPlan *lanes_backend_plan (LanesBackend *self,
                                              const LanesOptions *options,
                                              GCancellable *cancellable,
                                              GError **error);

/* Creates the lane and starts it. The caller destroys it, whether or not this succeeded. */
LANES_SUSPENDS gboolean lanes_backend_start (LanesBackend *self,
                                             const char *id,
                                             const LanesOptions *options,
                                             const LanesPlan *plan,
                                             GCancellable *cancellable,
                                             GError **error);

/* May be called again after the stream has closed; the desktop is not disturbed. */
LANES_SUSPENDS GIOStream *lanes_backend_open_wire (LanesBackend *self,
                                                   const char *id,
                                                   GCancellable *cancellable,
                                                   GError **error);

/* A VNC connection, for a plan with has_own_screen. */
LANES_SUSPENDS GIOStream *lanes_backend_open_screen (LanesBackend *self,
                                                     const char *id,
                                                     GCancellable *cancellable,
                                                     GError **error);

/* For a plan without has_guest: the next connection that the lane makes to its proxy. */
LANES_SUSPENDS GIOStream *lanes_backend_accept (LanesBackend *self,
                                                const char *id,
                                                GCancellable *cancellable,
                                                GError **error);

LANES_SUSPENDS gboolean lanes_backend_set_frozen (LanesBackend *self,
                                                  const char *id,
                                                  gboolean frozen,
                                                  GCancellable *cancellable,
                                                  GError **error);

/* What the lane costs the host now, measured from outside it. */
LANES_SUSPENDS gboolean lanes_backend_read_memory (LanesBackend *self,
                                                   const char *id,
                                                   guint64 *bytes,
                                                   GCancellable *cancellable,
                                                   GError **error);

/* Waits until the lane stops by itself, and returns why in a sentence. NULL if cancelled. */
LANES_SUSPENDS char *
lanes_backend_wait_for_exit (LanesBackend *self, const char *id, GCancellable *cancellable);

/* Removes every trace of the lane, frozen, half-made or absent. */
LANES_SUSPENDS gboolean lanes_backend_destroy (LanesBackend *self,
                                               const char *id,
                                               GCancellable *cancellable,
                                               GError **error);

/* The ids of this instance's lanes, an earlier daemon's included. Quick when there are none. */
LANES_SUSPENDS GStrv lanes_backend_list (LanesBackend *self,
                                         GCancellable *cancellable,
                                         GError **error);

/* For implementations. */

/* Ids become parts of paths, names and XML, so nothing else is ever passed to a method. */
gboolean lanes_backend_id_is_valid (const char *id);

void lanes_backend_emit_notice (LanesBackend *self, const char *id, const char *text);

/* For a lane of a disk image: the path of its qcow2 disk, to be read while the lane is frozen.
 * @nvram gets that of its UEFI variables, or NULL. */
char *lanes_backend_dup_disk (LanesBackend *self, const char *id, char **nvram);
