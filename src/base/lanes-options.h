/* What a person asks of a new lane.
 *
 * One table defines the options. Command-line flags, the window and task files all go through
 * lanes_options_set(), and the daemon checks what it receives with the same rules.
 */
#pragma once

#include "lanes-model.h"

typedef struct
{
  char *name; /* NULL: the daemon chooses */
  LanesTier tier;
  LanesKind kind;
  char *image;    /* NULL: the tier's default */
  char *policy;   /* a policy's name, or the path of its file; NULL: the default */
  char *from;     /* the lane to start as a fork of, or NULL */
  char *share;    /* the group whose microVM it shares, or NULL */
  char *on;       /* a host's name, or "any"; NULL: this machine */
  GStrv allow;    /* the four lists are never NULL */
  GStrv map;      /* HOST=ADDRESS:PORT */
  GStrv trust_ca; /* absolute paths of PEM files */
  GStrv secrets;  /* NAME=VALUE from the environment of whoever asked; never stored or shown */
  guint64 memory; /* for these three, 0: the backend chooses */
  guint64 disk;
  guint cpus;
  guint width;
  guint height;
  gboolean boots_cold; /* never from a snapshot */
  guint ask_timeout;   /* seconds */
} LanesOptions;

LanesOptions *lanes_options_new (void);
LanesOptions *lanes_options_copy (const LanesOptions *self);
void lanes_options_free (LanesOptions *self);

/* Sets the option whose flag is --@name, or adds to it if it is a list. Paths are made absolute
 * against this process's working folder. */
gboolean
lanes_options_set (LanesOptions *self, const char *name, const char *value, GError **error);

/* A group with a flag for each option but the name. It fills @self, which must outlive it. */
GOptionGroup *lanes_options_create_group (LanesOptions *self);

/* The options as a floating a(ss) of flag names and values, and back. */
GVariant *lanes_options_to_variant (const LanesOptions *self);
LanesOptions *lanes_options_new_from_variant (GVariant *variant, GError **error);

/* Names of lanes and instances: 1 to 40 letters, digits, '-', '_' and '.', from a letter or digit.
 */
gboolean lanes_name_is_valid (const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesOptions, lanes_options_free)
