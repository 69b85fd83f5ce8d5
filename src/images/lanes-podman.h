/* Podman, run against the store of Lanes.
 *
 * All instances share one store, apart from the user's own and from the user's podman settings.
 */
#pragma once

#include "lanes-fiber.h"
#include "lanes-finding.h"

#define LANES_ARGV(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Adds a LanesFinding each for "podman", "subuids" and "runtime". */
LANES_SUSPENDS void lanes_podman_probe (GPtrArray *findings, GCancellable *cancellable);

/* Checks that containers can run, and finds a runtime that works; the error names the fix. Call it
 * before any of the functions below. It is immediate once it has succeeded. */
LANES_SUSPENDS gboolean lanes_podman_prepare (GCancellable *cancellable, GError **error);

/* "podman" and its global options, to which the caller adds a command. */
GStrvBuilder *lanes_podman_new_argv (void);

/* The start of a command that runs where the store's files have their owners: as the root of
 * podman's user namespace, or just as it is for root. */
GStrvBuilder *lanes_podman_new_unshare_argv (void);

/* Adds "run" and the options without which no container starts on some hosts. */
void lanes_podman_add_run (GStrvBuilder *argv);

/* The part of those that "create" needs too. */
void lanes_podman_add_ulimits (GStrvBuilder *argv);

/* A launcher with the environment that podman needs. */
GSubprocessLauncher *lanes_podman_new_launcher (GSubprocessFlags flags);

/* Runs one podman command to its end, as lanes_process_run() does. */
LANES_SUSPENDS char *
lanes_podman_run (const char *const *arguments, GCancellable *cancellable, GError **error);

/* The same for a command that makes or changes a container. It has a time limit but cannot be
 * cancelled, since a podman that is interrupted leaves things half made. @launcher may be NULL. */
LANES_SUSPENDS gboolean lanes_podman_run_step (GSubprocessLauncher *launcher,
                                               const char *const *arguments,
                                               GError **error);

/* Looks on PATH and in the sbin folders, which an ordinary user's PATH may lack. */
char *lanes_find_system_program (const char *name);

/* How many ids @table, the text of /etc/subuid or /etc/subgid, gives to a user. */
guint64 lanes_subordinate_ids_count (const char *table, const char *user, guint uid);
