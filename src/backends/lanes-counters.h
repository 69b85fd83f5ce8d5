/* The kernel's small text files of counters, in /proc and in cgroups. */
#pragma once

#include <glib.h>

typedef struct
{
  char text[4096];
} LanesCounters;

/* Reads the start of the file at @path, which may be relative to @folder_fd. */
gboolean lanes_counters_read (LanesCounters *self, int folder_fd, const char *path);

/* What follows @name and white space at the start of a line, or "". */
const char *lanes_counters_find (const LanesCounters *self, const char *name);

/* The same as a number, 0 if there is none. A value in kB is given in bytes. */
guint64 lanes_counters_get (const LanesCounters *self, const char *name);

/* The share that the process @pid has of what it maps, without shared memory. 0 if it is gone. */
guint64 lanes_counters_weigh_process (GPid pid);
