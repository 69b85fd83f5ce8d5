/* What every program in the lane starts with: its variables, its folders, the proxy and the trust
 * in the gate's certificate authority. None of it needs root. */
#pragma once

#include <gio/gio.h>

typedef struct
{
  char *folder; /* the guest's own files, gone with the lane's /tmp */
  char *home;
  char *downloads;
  char *authority; /* PEM */
  GStrv variables;
  GStrv extra_variables; /* the host's, which win */
  guint16 proxy_port;
} LanesEnvironment;

/* @inherited is the environment that the guest itself was given. */
LanesEnvironment *lanes_environment_new (const char *folder, const char *const *inherited);
void lanes_environment_free (LanesEnvironment *self);

/* Writes the folders and files that the variables name. */
gboolean lanes_environment_prepare (LanesEnvironment *self,
                                    const char *authority,
                                    guint16 proxy_port,
                                    GError **error);

const char *lanes_environment_get (LanesEnvironment *self, const char *name);
void lanes_environment_set (LanesEnvironment *self, const char *name, const char *value);
char *lanes_environment_path (LanesEnvironment *self, const char *name);
GSubprocessLauncher *lanes_environment_create_launcher (LanesEnvironment *self);

/* One of the files in config/, which are compiled in. */
const char *lanes_environment_get_config (const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesEnvironment, lanes_environment_free)
