/* Task files: plain text with a task on each line, CSV, or JSON Lines, as people really save them.
 *
 * A file gives the same tasks as its clean form, or an error that names the line and the cause.
 */
#pragma once

#include "lanes-run-plan.h"

#define LANES_MAX_TASK_FILE_BYTES (16 * 1024 * 1024)

typedef struct
{
  const char *name;     /* for messages; its ending tells the format */
  const char *encoding; /* NULL: find out */
  const char *pattern;  /* a task with {column} places to fill; NULL: the column "task" */
} LanesTaskFile;

/* Gives @plan, which has no tasks yet, those of @contents. What had to be assumed is added to
 * @notes as sentences for the person; @notes may be NULL. */
gboolean lanes_task_file_parse (const LanesTaskFile *file,
                                GBytes *contents,
                                LanesRunPlan *plan,
                                GStrvBuilder *notes,
                                GError **error);

/* The same for the file at the path @file->name, or for standard input if that is "-". Blocks. */
gboolean lanes_task_file_load (const LanesTaskFile *file,
                               LanesRunPlan *plan,
                               GStrvBuilder *notes,
                               GError **error);
