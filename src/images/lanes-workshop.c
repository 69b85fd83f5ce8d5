#include "config.h"

#include "lanes-workshop.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "lanes-apt.h"
#include "lanes-boot.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-image-command.h"
#include "lanes-image-resources.h"
#include "lanes-image-sweep.h"
#include "lanes-podman.h"

#define SCRIPT_FOLDER "/io/github/agentlanes/Lanes/scripts/"
#define LIFELINE "lifeline.sh"
#define LOCK_RETRY_MS 250

typedef struct
{
  char *path;
  const char *contents;
  gssize size;
} Writing;

static LanesWorkshop *
workshop_new (LanesImageJob *job, const LanesImage *image)
{
  LanesWorkshop *self = g_new0 (LanesWorkshop, 1);

  self->job = job;
  self->cancellable = lanes_image_job_get_cancellable (job);
  self->id = g_strdup (image->id);
  self->reference = lanes_image_dup_reference (image);
  self->container = lanes_image_container_name (image->id);
  self->scratch = lanes_image_path (image->id, LANES_SCRATCH);
  self->name_lock = -1;
  self->folder_lock = -1;
  return self;
}

void
lanes_workshop_close (LanesWorkshop *self)
{
  if (self->folder_lock >= 0)
    {
      lanes_image_job_set_stage (self->job, _ ("Cleaning up"));
      close (self->folder_lock);
      lanes_images_sweep ();
    }
  if (self->name_lock >= 0)
    close (self->name_lock);
  g_free (self->id);
  g_free (self->reference);
  g_free (self->container);
  g_free (self->scratch);
  g_free (self);
}

static gboolean
create_folder (const char *path, GError **error)
{
  if (g_mkdir_with_parents (path, 0700) == 0)
    return TRUE;
  lanes_fail_errno (error, _ ("Could not create %s"), path);
  return lanes_workshop_explain (error);
}

LanesWorkshop *
lanes_workshop_open (LanesImageJob *job, const LanesImage *image, GError **error)
{
  g_autoptr (LanesWorkshop) self = workshop_new (job, image);
  g_autofree char *folder = lanes_image_path (image->id, NULL);
  g_autofree char *unlocked = g_strconcat (folder, ".new", NULL);
  g_autoptr (LanesImage) replaced = NULL;

  self->name_lock = lanes_image_lock_name (image->name, error);
  if (self->name_lock < 0)
    return NULL;

  /* Never write over a record of a newer version. */
  if (lanes_image_exists (image->name) &&
      (replaced = lanes_image_load (image->name, error)) == NULL)
    return NULL;

  /* The folder gets the name that a sweep looks for only once it is locked. */
  lanes_images_sweep ();
  if (!create_folder (unlocked, error))
    return NULL;
  self->folder_lock = lanes_image_try_lock (unlocked);
  if (self->folder_lock < 0 || g_rename (unlocked, folder) != 0)
    {
      lanes_fail_errno (error, _ ("Could not create %s"), folder);
      g_rmdir (unlocked);
      return NULL;
    }
  return create_folder (self->scratch, error) ? g_steal_pointer (&self) : NULL;
}

LanesWorkshop *
lanes_workshop_reopen (LanesImageJob *job, const LanesImage *image, GError **error)
{
  g_autoptr (LanesWorkshop) self = workshop_new (job, image);
  g_autofree char *folder = lanes_image_path (image->id, NULL);

  lanes_images_sweep ();
  while ((self->folder_lock = lanes_image_try_lock (folder)) < 0)
    {
      if (errno != EWOULDBLOCK)
        {
          lanes_fail_errno (error, _ ("Could not use the image “%s”"), image->name);
          return NULL;
        }
      if (!lanes_sleep (LOCK_RETRY_MS, self->cancellable, error))
        return NULL;
    }
  return create_folder (self->scratch, error) ? g_steal_pointer (&self) : NULL;
}

char *
lanes_workshop_path (LanesWorkshop *self, const char *name)
{
  return g_build_filename (self->scratch, name, NULL);
}

static gboolean
write_in_thread (gpointer data, GError **error)
{
  Writing *writing = data;
  g_autofree char *folder = g_path_get_dirname (writing->path);

  return create_folder (folder, error) &&
         g_file_set_contents_full (
             writing->path, writing->contents, writing->size,
             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, error);
}

gboolean
lanes_workshop_write (LanesWorkshop *self,
                      const char *name,
                      const char *contents,
                      gssize size,
                      GError **error)
{
  g_autofree char *path = lanes_workshop_path (self, name);
  Writing writing = { path, contents, size };

  return lanes_await_thread (write_in_thread, &writing, error) || lanes_workshop_explain (error);
}

gboolean
lanes_workshop_use_podman (LanesWorkshop *self, GError **error)
{
  g_autofree char *mark = lanes_image_path (self->id, LANES_STORE_MARK);

  if (!lanes_podman_prepare (self->cancellable, error) || !g_file_set_contents (mark, "", 0, error))
    return lanes_workshop_explain (error);
  return TRUE;
}

static gboolean
flush_in_thread (gpointer path, GError **error)
{
  int fd = open (path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
  gboolean flushed = (fd >= 0 && fchmod (fd, 0400) == 0 && fsync (fd) == 0) ||
                     lanes_fail_errno (error, _ ("Could not write %s"), (const char *) path);

  if (fd >= 0)
    close (fd);
  return flushed;
}

gboolean
lanes_workshop_keep (LanesWorkshop *self, const char *name, GError **error)
{
  g_autofree char *from = lanes_workshop_path (self, name);
  g_autofree char *to = lanes_image_path (self->id, name);

  if (!lanes_await_thread (flush_in_thread, from, error))
    return lanes_workshop_explain (error);
  return g_rename (from, to) == 0 || lanes_fail_errno (error, _ ("Could not write %s"), to);
}

gboolean
lanes_workshop_publish (LanesWorkshop *self, LanesImage *image, GError **error)
{
  image->created = g_get_real_time ();
  if (g_cancellable_set_error_if_cancelled (self->cancellable, error) ||
      !lanes_image_publish (image, error))
    return lanes_workshop_explain (error);
  return TRUE;
}

static guint64
measure (LanesWorkshop *self, const char *name)
{
  g_autofree char *path = lanes_image_path (self->id, name);
  GStatBuf status;

  return g_stat (path, &status) == 0 ? (guint64) status.st_blocks * S_BLKSIZE : 0;
}

gboolean
lanes_workshop_publish_disk (LanesWorkshop *self, LanesImage *image, GError **error)
{
  lanes_image_job_set_stage (self->job, _ ("Storing the image"));
  if (!lanes_workshop_keep (self, LANES_DISK_FILE, error))
    return FALSE;
  image->format = LANES_IMAGE_DISK;
  image->size = measure (self, LANES_DISK_FILE) + measure (self, LANES_CDROM_FILE);
  return lanes_workshop_publish (self, image, error);
}

gboolean
lanes_workshop_explain (GError **error)
{
  if (error != NULL && *error != NULL && lanes_says_disk_is_full ((*error)->message))
    {
      g_clear_error (error);
      lanes_fail_disk_is_full (error);
    }
  return FALSE;
}

static LANES_SUSPENDS gboolean
run_built (LanesWorkshop *self, GStrvBuilder *builder, LanesCommandEnding ending, GError **error)
{
  g_auto (GStrv) argv = g_strv_builder_end (builder);

  return lanes_image_command_run (self->job, self->scratch, (const char *const *) argv, ending,
                                  error);
}

gboolean
lanes_workshop_run (LanesWorkshop *self, const char *const *argv, GError **error)
{
  return lanes_image_command_run (self->job, self->scratch, argv, LANES_END_BY_SIGNAL, error);
}

gboolean
lanes_workshop_run_podman (LanesWorkshop *self, const char *const *arguments, GError **error)
{
  g_autoptr (GStrvBuilder) argv = lanes_podman_new_argv ();

  g_strv_builder_addv (argv, (const char **) arguments);
  return run_built (self, argv, LANES_END_BY_SIGNAL, error);
}

/* All of them, since they call each other. */
static LANES_SUSPENDS gboolean
write_scripts (LanesWorkshop *self, GError **error)
{
  g_auto (GStrv) names =
      g_resource_enumerate_children (lanes_image_get_resource (), SCRIPT_FOLDER, 0, NULL);

  for (gsize i = 0; names[i] != NULL; i++)
    {
      g_autofree char *path = g_strconcat (SCRIPT_FOLDER, names[i], NULL);
      g_autoptr (GBytes) script =
          g_resource_lookup_data (lanes_image_get_resource (), path, 0, error);

      if (script == NULL ||
          !lanes_workshop_write (self, names[i], g_bytes_get_data (script, NULL), -1, error))
        return FALSE;
    }
  return TRUE;
}

/* Finishes @argv, which so far starts a PID namespace, and runs it. */
static LANES_SUSPENDS gboolean
run_on_lifeline (LanesWorkshop *self,
                 GStrvBuilder *argv,
                 const char *const *arguments,
                 GError **error)
{
  g_autofree char *proxies = lanes_apt_dup_proxy_settings (self->cancellable);

  if (!write_scripts (self, error) ||
      !lanes_workshop_write (self, "proxies.sh", proxies, -1, error))
    return FALSE;
  g_strv_builder_add_many (argv, "/bin/sh", LIFELINE, NULL);
  g_strv_builder_addv (argv, (const char **) arguments);
  return run_built (self, argv, LANES_END_BY_LIFELINE, error);
}

gboolean
lanes_workshop_run_script (LanesWorkshop *self, const char *const *arguments, GError **error)
{
  g_autoptr (GStrvBuilder) argv = lanes_podman_new_unshare_argv ();

  g_strv_builder_add_many (argv, "unshare", "--mount", "--pid", "--fork", "--kill-child",
                           "--mount-proc", NULL);
  return run_on_lifeline (self, argv, arguments, error);
}

gboolean
lanes_workshop_run_inside (LanesWorkshop *self,
                           const char *reference,
                           GPtrArray *environment,
                           const char *const *arguments,
                           GError **error)
{
  g_autoptr (GStrvBuilder) argv = lanes_podman_new_argv ();

  lanes_image_remove_container (self->id);
  lanes_podman_add_run (argv);
  for (guint i = 0; environment != NULL && i < environment->len; i++)
    g_strv_builder_add_many (argv, "--env", environment->pdata[i], NULL);
  g_strv_builder_add_many (
      argv, "--name", self->container, "--interactive", "--detach-keys=", "--log-driver=none",
      "--network=host", "--user=0:0", "--entrypoint=", "--no-healthcheck", "--systemd=false",
      "--security-opt=label=disable", "--volume=./:/mnt:ro", "--workdir=/mnt", reference, NULL);
  return run_on_lifeline (self, argv, arguments, error);
}
