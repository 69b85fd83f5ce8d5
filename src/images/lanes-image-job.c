#include "config.h"

#include "lanes-image-job.h"

#include <glib/gi18n.h>

#include "lanes-deadline.h"

struct _LanesImageJob
{
  char *name;
  char *stage;
  int percent; /* negative if unknown */
  GCancellable *cancellable;
};

/* Each pattern captures a percentage. A row without a stage keeps the current one. */
static const struct
{
  const char *pattern;
  const char *stage;
} reports[] = {
  { "^dlstatus:[0-9]+:([0-9.]+):", N_ ("Downloading packages") },
  { "^pmstatus:[^ ]*?:([0-9]+\\.[0-9]+):", N_ ("Installing packages") },
  { "^\\(([0-9.]+)/100%\\)$", NULL },
};

#define COMMAND_MARK "lanes-command:"

static GList *jobs;
static GHookFunc watcher;
static gpointer watcher_data;

static void
tell_watcher (void)
{
  if (watcher != NULL)
    watcher (watcher_data);
}

void
lanes_image_jobs_watch (GHookFunc func, gpointer data)
{
  watcher = func;
  watcher_data = data;
}

const GList *
lanes_image_jobs_list (void)
{
  return jobs;
}

LanesImageJob *
lanes_image_job_new (const char *name, GCancellable *cancellable)
{
  LanesImageJob *self = g_new0 (LanesImageJob, 1);

  self->name = g_strdup (name);
  self->cancellable = lanes_deadline_new (cancellable, LANES_NO_TIME_LIMIT);
  jobs = g_list_append (jobs, self);
  lanes_image_job_set_stage (self, _ ("Getting ready"));
  return self;
}

void
lanes_image_job_free (LanesImageJob *self)
{
  jobs = g_list_remove (jobs, self);
  g_free (self->name);
  g_free (self->stage);
  g_object_unref (self->cancellable);
  g_free (self);
  tell_watcher ();
}

const char *
lanes_image_job_get_name (LanesImageJob *self)
{
  return self->name;
}

const char *
lanes_image_job_get_stage (LanesImageJob *self)
{
  return self->stage;
}

GCancellable *
lanes_image_job_get_cancellable (LanesImageJob *self)
{
  return self->cancellable;
}

double
lanes_image_job_get_fraction (LanesImageJob *self)
{
  return self->percent < 0 ? LANES_FRACTION_UNKNOWN : self->percent / 100.0;
}

static void
update (LanesImageJob *self, const char *stage, int percent)
{
  g_autofree char *previous = NULL;

  if (g_strcmp0 (stage, self->stage) == 0 && percent == self->percent)
    return;
  previous = self->stage;
  self->stage = g_strdup (stage);
  self->percent = percent;
  tell_watcher ();
}

void
lanes_image_job_set_stage (LanesImageJob *self, const char *stage)
{
  update (self, stage, -1);
}

gboolean
lanes_image_job_read_progress (LanesImageJob *self, const char *line)
{
  guint64 number;

  if (g_str_has_prefix (line, COMMAND_MARK) &&
      g_ascii_string_to_unsigned (line + strlen (COMMAND_MARK), 10, 1, G_MAXUINT, &number, NULL))
    {
      g_autofree char *stage = g_strdup_printf (_ ("Running set-up command %u"), (guint) number);

      lanes_image_job_set_stage (self, stage);
      return TRUE;
    }

  for (gsize i = 0; i < G_N_ELEMENTS (reports); i++)
    {
      g_auto (GStrv) parts = g_regex_split_simple (reports[i].pattern, line, 0, 0);

      if (g_strv_length (parts) < 2)
        continue;
      update (self, reports[i].stage != NULL ? _ (reports[i].stage) : self->stage,
              (int) MIN (g_ascii_strtod (parts[1], NULL), 100));
      return TRUE;
    }
  return FALSE;
}
