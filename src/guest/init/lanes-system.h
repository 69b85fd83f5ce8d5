/* Turning a mounted image into a system that a lane can run in. */
#pragma once

#include <glib.h>

typedef struct
{
  const char *source;
  const char *target;
  const char *type;
  unsigned long flags;
  const char *options;
} LanesMount;

gboolean lanes_system_mount (const LanesMount *mounts, gsize n_mounts, GError **error);
gboolean lanes_system_write_setting (const char *path, const char *value, GError **error);

/* The part of preparing that each lane of a shared VM repeats in its own namespaces. */
gboolean lanes_system_furnish (GError **error);

/* Mounts, names, the loopback interface and the user's home. */
gboolean lanes_system_prepare (GError **error);

/* The environment that the image asks for, as a container would have it. */
GStrv lanes_system_dup_environment (void);

/* The device of the virtio port called @name, once the host has announced it. */
char *lanes_system_wait_for_port (const char *name, GError **error);
