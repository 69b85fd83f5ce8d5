/* Turning a mounted image into a system that a lane can run in. */
#pragma once

#include <glib.h>

gboolean lanes_system_write_setting (const char *path, const char *value, GError **error);

/* Mounts, names, the loopback interface and the user's home. */
gboolean lanes_system_prepare (GError **error);

/* The environment that the image asks for, as a container would have it. */
GStrv lanes_system_dup_environment (void);

/* The device of the virtio port called @name, once the host has announced it. */
char *lanes_system_wait_for_port (const char *name, GError **error);
