/* Work in progress on one image, as a person sees it: a stage, and a way to cancel it. */
#pragma once

#include <gio/gio.h>

#define LANES_FRACTION_UNKNOWN (-1.0)

typedef struct _LanesImageJob LanesImageJob;

/* The job is listed until it is freed, and is cancelled with @cancellable. */
LanesImageJob *lanes_image_job_new (const char *name, GCancellable *cancellable);
void lanes_image_job_free (LanesImageJob *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesImageJob, lanes_image_job_free)

/* This process's jobs, oldest first. */
const GList *lanes_image_jobs_list (void);

/* @func runs whenever a job begins, changes or ends. There is one such watcher; NULL removes it. */
void lanes_image_jobs_watch (GHookFunc func, gpointer data);

const char *lanes_image_job_get_name (LanesImageJob *self);
const char *lanes_image_job_get_stage (LanesImageJob *self);
GCancellable *lanes_image_job_get_cancellable (LanesImageJob *self);

/* How much of the stage is done, from 0 to 1, or LANES_FRACTION_UNKNOWN. */
double lanes_image_job_get_fraction (LanesImageJob *self);

void lanes_image_job_set_stage (LanesImageJob *self, const char *stage);

/* Takes the progress from a line that apt, qemu-img or one of our scripts printed. FALSE if the
 * line is about something else. */
gboolean lanes_image_job_read_progress (LanesImageJob *self, const char *line);
