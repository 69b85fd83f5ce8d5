#include "config.h"

#include "lanes-save-downloads.h"

#include "lanes-error.h"
#include "lanes-lane-folder.h"
#include "lanes-layout.h"
#include "lanes-review.h"

#include <glib/gi18n.h>

/* Nobody reviews these files, so none may be of a kind that a program on the host acts on. */
static gboolean
is_download (const LanesFileChange *change)
{
  const char *path = change->lane->path;

  return change->kind == LANES_FILE_ADDED &&
         (change->lane->kind == LANES_ENTRY_FILE || change->lane->kind == LANES_ENTRY_FOLDER) &&
         *path != '.' && strstr (path, "/.") == NULL && !g_str_has_suffix (path, ".crdownload");
}

/* An earlier try at the task may have left a folder of the lane's name. */
static char *
choose_folder (const char *out, const char *lane_name)
{
  for (guint number = 1;; number++)
    {
      g_autofree char *folder = number == 1
                                    ? g_strconcat ("downloads/", lane_name, NULL)
                                    : g_strdup_printf ("downloads/%s.%u", lane_name, number);
      g_autofree char *path = g_build_filename (out, folder, NULL);

      if (!g_file_test (path, G_FILE_TEST_EXISTS))
        return g_steal_pointer (&folder);
    }
}

GStrv
lanes_save_downloads (LanesLane *lane, const char *out, GCancellable *cancellable, GError **error)
{
  g_autofree char *folder = choose_folder (out, lanes_lane_get_name (lane));
  g_autofree char *path = g_build_filename (out, folder, NULL);
  g_autofree char *record = lanes_lane_folder_path (lanes_lane_get_options (lane)->tier,
                                                    lanes_lane_get_id (lane), "downloads");
  g_autoptr (LanesLink) link = lanes_lane_dup_link (lane, cancellable, error);
  g_autoptr (GPtrArray) saved = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  g_autoptr (LanesReview) review =
      link != NULL ? lanes_review_new (&(LanesTransfer){ link, record, LANES_GUEST_DOWNLOADS, path,
                                                         (const char *[]){ NULL } },
                                       cancellable, error)
                   : NULL;

  if (review == NULL)
    return NULL;

  for (guint i = review->changes->len; i-- > 0;)
    {
      const LanesFileChange *change = review->changes->pdata[i];

      change->lane->executable = FALSE;
      if (!is_download (change))
        g_ptr_array_remove_index (review->changes, i);
      else if (change->lane->kind == LANES_ENTRY_FILE)
        g_ptr_array_insert (saved, 0, g_build_filename (folder, change->lane->path, NULL));
    }

  if (saved->len > 0 && !lanes_review_apply (review, cancellable, error))
    return NULL;
  return (GStrv) g_ptr_array_free (g_steal_pointer (&saved), FALSE);
}
