/* What a tier must be able to do. Nothing above this interface asks which tier it is.
 *
 * A backend knows a lane by its id, a short hexadecimal string, and touches only the lanes of this
 * instance. Its signal "notice" (const char *id, const char *text) tells the person of something
 * that it did to a lane, such as ending a process that passed the memory cap; "progress", with the
 * same arguments, says what a start is waiting for; and "reach-changed" () follows a change of
 * lanes_backend_can_reach().
 */
#pragma once

#include "lanes-fiber.h"
#include "lanes-finding.h"
#include "lanes-options.h"

/* What a lane will be like on this host, known before it starts. */
typedef struct
{
  char *image;
  char *host;              /* the name of the host that it runs on; NULL for this machine */
  guint64 memory_limit;    /* its hard cap */
  guint64 memory_expected; /* what it is likely to cost the host: its reservation */
  guint start_seconds;     /* how long a start may take before it counts as failed */
  gboolean has_guest;      /* lanes-guest runs in it */
  gboolean has_own_screen; /* its screen comes from open_screen(), not over the wire */
  gboolean saves_memory;   /* a save of it holds its running programs, and not only its files */
  GStrv caveats;           /* short translated notes on what is weaker or slower than usual */

  /* The certificate that the lane's set-up will bring. Whoever starts the lane may fill it in, so
   * that its browser can be up beforehand. */
  char *authority;
} LanesPlan;

LanesPlan *lanes_plan_copy (const LanesPlan *self);
void lanes_plan_free (LanesPlan *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesPlan, lanes_plan_free)

/* How much of a lane is written to disk, or read back. */
typedef enum
{
  LANES_KEEP_MEMORY, /* everything, down to its running programs; needs a plan with saves_memory */
  LANES_KEEP_FILES,  /* its files: it comes back as after a power cut */
} LanesKeep;

/* Which limit a lane has met. The backend's signal "breach" (const char *id, LanesBreach) follows
 * the notice that says what was done about it. */
typedef enum
{
  LANES_BREACH_OTHER,
  LANES_BREACH_MEMORY, /* its cap */
  LANES_BREACH_BUDGET, /* it was past its reservation when all lanes together had no more room */
  LANES_BREACH_DISK,   /* and it goes on writing, so it must be paused */
} LanesBreach;

#define LANES_TYPE_BACKEND (lanes_backend_get_type ())
G_DECLARE_INTERFACE (LanesBackend, lanes_backend, LANES, BACKEND, GObject)

/* Each method is described at its function below. Those after list may be left out, as may
 * open_screen and accept; their functions then fail with LANES_ERROR_UNAVAILABLE. */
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

  gboolean (*park) (LanesBackend *self,
                    const char *id,
                    LanesKeep keep,
                    GCancellable *cancellable,
                    GError **error);
  gboolean (*wake) (LanesBackend *self,
                    const char *id,
                    const LanesOptions *options,
                    const LanesPlan *plan,
                    LanesKeep keep,
                    GCancellable *cancellable,
                    GError **error);
  gboolean (*save) (LanesBackend *self,
                    const char *id,
                    const char *save,
                    GCancellable *cancellable,
                    GError **error);
  gboolean (*start_from) (LanesBackend *self,
                          const char *id,
                          const char *save,
                          const LanesOptions *options,
                          const LanesPlan *plan,
                          GCancellable *cancellable,
                          GError **error);
  gboolean (*drop_save) (LanesBackend *self,
                         const char *save,
                         GCancellable *cancellable,
                         GError **error);
  gboolean (*set_memory_limit) (LanesBackend *self,
                                const char *id,
                                guint64 bytes,
                                GCancellable *cancellable,
                                GError **error);
  void (*set_allowance) (LanesBackend *self, guint64 bytes);
  gboolean (*read_disk) (LanesBackend *self,
                         const char *id,
                         guint64 *bytes,
                         GCancellable *cancellable,
                         GError **error);
  GStrv (*list_saves) (LanesBackend *self, GCancellable *cancellable, GError **error);

  /* Only for another machine. */
  gboolean (*can_reach) (LanesBackend *self, const char *id);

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

/* Writes the lane to disk and stops it, so that it has no process. It stays in list(), also after a
 * reboot, until it is destroyed. Any wait_for_exit() must be cancelled first. If this fails, the
 * lane runs on. */
LANES_SUSPENDS gboolean lanes_backend_park (LanesBackend *self,
                                            const char *id,
                                            LanesKeep keep,
                                            GCancellable *cancellable,
                                            GError **error);

/* Starts a parked lane again. If this fails, the lane is still parked and nothing of it is lost.
 * LANES_KEEP_FILES also starts a lane that has stopped by itself, and gives up any saved memory
 * once it has worked. */
LANES_SUSPENDS gboolean lanes_backend_wake (LanesBackend *self,
                                            const char *id,
                                            const LanesOptions *options,
                                            const LanesPlan *plan,
                                            LanesKeep keep,
                                            GCancellable *cancellable,
                                            GError **error);

/* Copies a running, frozen or parked lane, as much of it as its plan says, into a save that never
 * changes and outlives the lane. @save has the form of an id. The lane goes on as it was. */
LANES_SUSPENDS gboolean lanes_backend_save (LanesBackend *self,
                                            const char *id,
                                            const char *save,
                                            GCancellable *cancellable,
                                            GError **error);

/* As start(), but the lane begins as a copy of @save. */
LANES_SUSPENDS gboolean lanes_backend_start_from (LanesBackend *self,
                                                  const char *id,
                                                  const char *save,
                                                  const LanesOptions *options,
                                                  const LanesPlan *plan,
                                                  GCancellable *cancellable,
                                                  GError **error);

/* Removes a save, half-made or absent. Lanes that started from it are not harmed. */
LANES_SUSPENDS gboolean lanes_backend_drop_save (LanesBackend *self,
                                                 const char *save,
                                                 GCancellable *cancellable,
                                                 GError **error);

/* What its lanes may use together. It keeps to that, if it can, by ending a process in a lane that
 * is past its reservation. */
void lanes_backend_set_allowance (LanesBackend *self, guint64 bytes);

/* Raises the hard cap of a running lane, and its reservation with it. */
LANES_SUSPENDS gboolean lanes_backend_set_memory_limit (LanesBackend *self,
                                                        const char *id,
                                                        guint64 bytes,
                                                        GCancellable *cancellable,
                                                        GError **error);

/* What the lane, or the save with this id, takes on disk beyond its image. */
LANES_SUSPENDS gboolean lanes_backend_read_disk (LanesBackend *self,
                                                 const char *id,
                                                 guint64 *bytes,
                                                 GCancellable *cancellable,
                                                 GError **error);

/* The ids of this instance's saves. */
LANES_SUSPENDS GStrv lanes_backend_list_saves (LanesBackend *self,
                                               GCancellable *cancellable,
                                               GError **error);

/* FALSE while the link to the lane's host is down. The lane lives on, and what was sent to it, on
 * its wire or by a method, arrives once when the link is back. Only destroy does not wait. */
gboolean lanes_backend_can_reach (LanesBackend *self, const char *id);

/* For implementations. */

/* Ids become parts of paths, names and XML, so nothing else is ever passed to a method. */
gboolean lanes_backend_id_is_valid (const char *id);

void lanes_backend_emit_breach (LanesBackend *self,
                                const char *id,
                                const char *text,
                                LanesBreach breach);
void lanes_backend_emit_notice (LanesBackend *self, const char *id, const char *text);
void lanes_backend_emit_progress (LanesBackend *self, const char *id, const char *text);
void lanes_backend_emit_reach_changed (LanesBackend *self);

/* For a lane of a disk image: the path of its qcow2 disk, to be read while the lane is frozen.
 * @nvram gets that of its UEFI variables, or NULL. */
char *lanes_backend_dup_disk (LanesBackend *self, const char *id, char **nvram);
