/* One run of one command: its arguments, its connection to the daemon, and its interruption.
 *
 * A command is a function that runs in a fiber and calls lanes_invocation_parse() first. If it
 * fails, main() prints the error and exits with its code.
 */
#pragma once

#include "lanes-client.h"
#include "lanes-condition.h"
#include "lanes-error.h"
#include "lanes-options.h"

#define LANES_ANY_NUMBER G_MAXUINT

typedef struct _LanesInvocation LanesInvocation;
typedef gboolean LanesCommandFunc (LanesInvocation *invocation, GError **error);

typedef struct
{
  const char *name; /* one word, or two such as "image build" */
  LanesCommandFunc *run;
  const char *usage; /* the arguments, as help shows them */
  guint min_args;
  guint max_args;
  gboolean has_json;
  const char *summary;
} LanesCommand;

struct _LanesInvocation
{
  const LanesCommand *command;
  GStrv args; /* valid UTF-8; once parsed, only those that are not options */
  guint n_args;
  gboolean json;
  GCancellable *cancellable; /* fires on SIGINT, SIGTERM and SIGHUP */
  LanesClient *client;       /* NULL until connected */
  int status;                /* the exit code of a command that returns TRUE */

  /*< private >*/
  LanesCondition changed;
  gboolean has_news;
  gboolean disconnected;
  int signal_number;
  guint signal_sources[3];
  GPtrArray *watched;
};

LanesInvocation *lanes_invocation_new (const LanesCommand *command, const char *const *args);
void lanes_invocation_free (LanesInvocation *self);

/* For a command with nothing to undo: a signal ends the process at once. */
void lanes_invocation_release_signals (LanesInvocation *self);

/* Reads the command's own @entries, the lane options into @options (both may be NULL), --json and
 * --help, and checks the number of arguments. */
gboolean lanes_invocation_parse (LanesInvocation *self,
                                 const GOptionEntry *entries,
                                 LanesOptions *options,
                                 GError **error);

/* Refuses the command line, and points to the command's help. Returns FALSE. */
gboolean lanes_invocation_refuse (LanesInvocation *self, const char *cause, GError **error);

/* Sets the client, starting the daemon if there is none. */
LANES_SUSPENDS gboolean lanes_invocation_connect (LanesInvocation *self, GError **error);

/* The same, but succeeds without a client if there is no daemon and so can be no lane. */
LANES_SUSPENDS gboolean lanes_invocation_connect_if_running (LanesInvocation *self, GError **error);

/* These connect if need be, and return a new reference. */
LANES_SUSPENDS LanesBusLane *
lanes_invocation_dup_lane (LanesInvocation *self, const char *name, GError **error);
LANES_SUSPENDS LanesBusApproval *
lanes_invocation_dup_approval (LanesInvocation *self, const char *id, GError **error);

/* The same for another @interface, such as "Files", of the lane that the first argument names. */
LANES_SUSPENDS gpointer lanes_invocation_dup_interface (LanesInvocation *self,
                                                        const char *interface,
                                                        GError **error);

/* Makes @signal of @object, such as "notify" of a proxy, end lanes_invocation_wait(). */
void lanes_invocation_watch (LanesInvocation *self, gpointer object, const char *signal);

/* Returns once a watched signal has come, or a lane or an approval has come or gone, since the
 * last call. Fails if the command is interrupted or the daemon goes. */
LANES_SUSPENDS gboolean lanes_invocation_wait (LanesInvocation *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesInvocation, lanes_invocation_free)
