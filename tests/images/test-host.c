/* What is read from the host's files and tools. */
#include "lanes-apt.h"
#include "lanes-image-job.h"
#include "lanes-podman.h"
#include "lanes-test.h"

static void
test_only_debian_mirrors_are_used (void)
{
  g_auto (GStrv) sources =
      lanes_apt_choose_sources ("Vendor\thttps://vendor.example/apt/\n"
                                "Debian-Security\thttp://mirror.example/security/\n"
                                "Debian\tfile:/srv/debian/\n"
                                "Debian\thttp://mirror.example/debian/\n",
                                "trixie");

  g_assert_cmpstrv (sources,
                    LANES_ARGV ("deb http://mirror.example/debian/ trixie main",
                                "deb http://mirror.example/security/ trixie-security main"));
}

static void
test_mirror_password_stays_on_the_host (void)
{
  g_auto (GStrv) sources =
      lanes_apt_choose_sources ("Debian\thttps://me:secret@mirror.example/debian/\n", "trixie");

  g_assert_null (sources[0]);
}

static void
test_subuids_are_counted_by_name_or_number (void)
{
  const char *table = "ada:100000:1000\nadam:200000:65536\n1000:300000:500\nbroken\n";

  g_assert_cmpuint (lanes_subordinate_ids_count (table, "ada", 1000), ==, 1500);
  g_assert_cmpuint (lanes_subordinate_ids_count (table, "ad", 100), ==, 0);
}

static void
test_progress_is_read_from_tools (void)
{
  g_autoptr (LanesImageJob) job = lanes_image_job_new ("desktop", NULL);

  g_assert_true (lanes_image_job_read_progress (
      job, "pmstatus:libc6:amd64:82.0765:Configuring libc6 (amd64)"));
  g_assert_cmpstr (lanes_image_job_get_stage (job), ==, "Installing packages");
  g_assert_cmpfloat_with_epsilon (lanes_image_job_get_fraction (job), 0.82, 0.001);

  lanes_image_job_set_stage (job, "Copying");
  g_assert_true (lanes_image_job_read_progress (job, "(40.50/100%)"));
  g_assert_false (lanes_image_job_read_progress (job, "E: Unable to locate package x"));
  g_assert_cmpstr (lanes_image_job_get_stage (job), ==, "Copying");
  g_assert_cmpfloat_with_epsilon (lanes_image_job_get_fraction (job), 0.4, 0.001);

  g_assert_true (lanes_image_job_read_progress (job, "lanes-command:0010"));
  g_assert_cmpstr (lanes_image_job_get_stage (job), ==, "Running set-up command 10");
  g_assert_cmpfloat (lanes_image_job_get_fraction (job), <, 0);
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/images/host/only-debian-mirrors-are-used", test_only_debian_mirrors_are_used);
  lanes_test_add ("/images/host/mirror-password-stays-on-the-host",
                  test_mirror_password_stays_on_the_host);
  lanes_test_add ("/images/host/subuids-are-counted-by-name-or-number",
                  test_subuids_are_counted_by_name_or_number);
  lanes_test_add ("/images/host/progress-is-read-from-tools", test_progress_is_read_from_tools);
  return lanes_test_run ();
}
