/* The stored formats that no command shows whole. e2e/samples has the others. */
#include "lanes-caps.h"
#include "lanes-copies.h"
#include "lanes-disk-limit.h"
#include "lanes-forecast.h"
#include "lanes-frame-file.h"
#include "lanes-hosts.h"
#include "lanes-paths.h"
#include "lanes-roll.h"
#include "lanes-test.h"
#include "lanes-trail.h"
#include "lanes-units.h"

#define CONTAINER "87a7eff19bbe"
#define GROUP "dc615dca4b0c"
#define RUN "baea65"

/* @open returns whether the file was taken, and asserts that all of it then was. */
typedef struct
{
  const char *name;
  const char *path;
  LANES_SUSPENDS gboolean (*open) (const char *path);
} Format;

static gboolean
open_caps (const char *path)
{
  LanesCaps caps;

  if (!lanes_caps_load (&caps, CONTAINER, NULL))
    return FALSE;
  g_assert_cmpuint (caps.memory, ==, 2 * LANES_GB);
  g_assert_cmpuint (caps.reserved, ==, 400 * LANES_MB);
  g_assert_cmpuint (caps.disk, ==, 0);
  g_assert_cmpuint (caps.cpus, ==, 2);
  return TRUE;
}

static gboolean
open_disk_limit (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  guint64 limit;

  if (!lanes_disk_limit_load (folder, &limit, NULL))
    return FALSE;
  g_assert_cmpuint (limit, ==, 64 * LANES_MB);
  return TRUE;
}

static gboolean
open_group (const char *path)
{
  g_autoptr (LanesRoll) roll = lanes_roll_load (GROUP, NULL);

  if (roll == NULL)
    return FALSE;
  g_assert_cmpstr (roll->options->share, ==, "team");
  g_assert_cmpstr (roll->options->image, ==, "desktop");
  g_assert_cmpuint (roll->options->memory, ==, 8 * LANES_GB);
  g_assert_cmpuint (roll->options->disk, ==, 64 * LANES_MB);
  g_assert_cmpuint (lanes_roll_find (roll, "0952cdb96357")->reserved, ==, 32 * LANES_MB);
  g_assert_cmpuint (lanes_roll_count_awake (roll), ==, 0);
  return TRUE;
}

static LANES_SUSPENDS gboolean
open_reservations (const char *path)
{
  const LanesPlan plan = { .image = (char *) "desktop", .memory_limit = 2 * LANES_GB };
  g_autoptr (LanesForecast) forecast = lanes_forecast_open ();
  guint64 bytes =
      lanes_forecast_predict (forecast, &(LanesOptions){ .kind = LANES_KIND_SHELL }, &plan);

  if (bytes == 0)
    return FALSE;
  g_assert_cmpuint (bytes, >=, 54197248); /* the largest peak in it */
  return TRUE;
}

static gboolean
open_hosts (const char *path)
{
  LanesHost *host = lanes_hosts_find (lanes_hosts_get_default (), "far", NULL);

  if (host == NULL)
    return FALSE;
  g_assert_cmpstr (lanes_host_get_url (host), ==, "ssh://far");
  g_assert_cmpuint (lanes_host_get_budget (host), ==, 12636768256);
  return TRUE;
}

static gboolean
open_tenancy (const char *path)
{
  const char *tenant =
      lanes_host_get_tenant (lanes_hosts_find (lanes_hosts_get_default (), "far", NULL), NULL);

  if (tenant == NULL)
    return FALSE;
  g_assert_cmpstr (tenant, ==, "from-79ae942cb11a");
  return TRUE;
}

static LANES_SUSPENDS gboolean
open_trail (const char *path)
{
  g_autoptr (LanesTrail) trail = lanes_trail_new (RUN, 1);
  const LanesPast *past;

  if (!lanes_trail_check_version (trail, NULL))
    return FALSE;
  g_assert_true (lanes_trail_pick_up (trail, "3c89cce034d9"));
  past = lanes_trail_get_past (trail);
  g_assert_cmpuint (past->steps, ==, 2);
  g_assert_cmpuint (past->position, ==, 1);
  g_assert_nonnull (strstr (past->last_result, "one"));
  g_assert_null (past->doubt);
  return TRUE;
}

static const Format formats[] = {
  { "caps", "state/tiers/container/" CONTAINER "/caps.json", open_caps },
  { "disk-limit", "state/tiers/microvm/" GROUP "/disk-limit.json", open_disk_limit },
  { "group", "state/tiers/microvm/" GROUP "/group.json", open_group },
  { "reservations", "state/reservations.json", open_reservations },
  { "hosts", "config/hosts.json", open_hosts },
  { "tenancy", "state/hosts/far/tenancy.json", open_tenancy },
  { "trail", "state/runs/" RUN "/trail-1.jsonl", open_trail },
};

static char *
read_text (const char *path)
{
  char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

static char *
place (const char *sample)
{
  LanesFolder kind = g_str_has_prefix (sample, "config") ? LANES_FOLDER_CONFIG : LANES_FOLDER_STATE;
  g_autofree char *home = lanes_path (kind, NULL);
  char *path = g_build_filename (home, strchr (sample, '/'), NULL);
  g_autofree char *folder = g_path_get_dirname (path);

  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  return path;
}

/* The newer one comes first, since hosts keep what they have once read. */
static LANES_SUSPENDS void
test_format (gconstpointer data)
{
  const Format *format = data;
  g_autofree char *source = g_build_filename (SAMPLES, "3", format->path, NULL);
  g_autofree char *path = place (format->path);
  g_autofree char *text = read_text (source);
  g_autoptr (GString) newer = g_string_new (text);
  g_autofree char *afterwards = NULL;

  g_assert_cmpuint (g_string_replace (newer, "\"version\":1", "\"version\":999", 0), ==, 1);
  g_assert_true (g_file_set_contents (path, newer->str, -1, NULL));
  g_assert_false (format->open (path));
  g_assert_cmpstr (afterwards = read_text (path), ==, newer->str);

  g_assert_true (g_file_set_contents (path, text, -1, NULL));
  g_assert_true (format->open (path));
}

static LANES_SUSPENDS void
test_frame (void)
{
  g_autoptr (GError) error = NULL;
  LanesFramebuffer *frame =
      lanes_frame_file_read (SAMPLES "/3/state/lanes/" CONTAINER "/frame.gz", &error);

  g_assert_no_error (error);
  g_assert_cmpint (frame->width, ==, 640);
  g_assert_cmpint (frame->height, ==, 480);
  lanes_framebuffer_unref (frame);
}

static void
test_copies (void)
{
  g_autoptr (GPtrArray) copies =
      lanes_copies_load (SAMPLES "/3/state/tiers/container/" CONTAINER "/copies", NULL);
  const char *below;
  LanesCopy *copy =
      lanes_copies_find (copies, "/home/agent/note.txt", "/tmp/lanes-e2e-VUoQEz/note.txt", &below);

  g_assert_cmpuint (lanes_copy_get (copy, below, "")->size, ==, strlen ("before\n"));
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      g_autofree char *name = g_strconcat ("/contract/opens-unless-newer/", formats[i].name, NULL);

      lanes_test_add_data (name, &formats[i], test_format);
    }
  lanes_test_add ("/contract/opens/frame", test_frame);
  lanes_test_add ("/contract/opens/copies", test_copies);
  return lanes_test_run ();
}
