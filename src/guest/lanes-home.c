/* Getting the lane ready to be saved as an image. */
#include "config.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "lanes-error.h"
#include "lanes-process.h"
#include "lanes-request.h"
#include "lanes-stream.h"

/* GNU tar's exit status 1 only says that a file changed while it was read, as a browser's do. */
#define PACK_COMMAND "tar -cf - . >&3 || { [ $? = 1 ] && tar --version 2>&1 | grep -q GNU; }"

/* Chromium writes its cookies only twice a minute, and after deleting any. */
static LANES_SUSPENDS void
flush_cookies (LanesRequest *request)
{
  g_autoptr (LanesBrowser) browser =
      lanes_desktop_ref_browser (request->desktop, request->cancellable, NULL);
  g_autofree char *page =
      browser != NULL ? lanes_browser_find_front_page (browser, request->cancellable, NULL) : NULL;
  g_autoptr (JsonObject) result = NULL;

  if (page != NULL)
    result = lanes_devtools_call (
        lanes_browser_get_devtools (browser), page, "Storage.clearDataForOrigin",
        LANES_PARAMS ("{'origin': <'https://lanes.invalid'>, 'storageTypes': <'cookies'>}"),
        request->cancellable, NULL);
}

static gboolean
sync_in_thread (gpointer home, GError **error)
{
  int fd = open (home, O_RDONLY | O_CLOEXEC);
  gboolean synced = (fd >= 0 && syncfs (fd) == 0) ||
                    lanes_fail_errno (error, _ ("Could not write the lane’s files to its disk"));

  if (fd >= 0)
    close (fd);
  return synced;
}

gboolean
lanes_request_flush_home (LanesRequest *request, GError **error)
{
  flush_cookies (request);
  return lanes_await_thread (sync_in_thread, lanes_desktop_get_environment (request->desktop)->home,
                             error);
}

/* The archive is finished before any of it is sent, so that the host learns of a failure. */
gboolean
lanes_request_pack_home (LanesRequest *request, GError **error)
{
  LanesEnvironment *environment = lanes_desktop_get_environment (request->desktop);
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  g_autofree char *path = g_build_filename (environment->home, ".lanes-XXXXXX", NULL);
  const char *const argv[] = { "/bin/sh", "-c", PACK_COMMAND, NULL };
  int fd = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);
  g_autoptr (GInputStream) archive = NULL;
  g_autofree char *output = NULL;

  if (fd < 0)
    return lanes_fail_errno (error, _ ("Could not pack the lane’s home folder"));
  g_unlink (path);
  archive = g_unix_input_stream_new (fd, TRUE);

  flush_cookies (request);
  g_subprocess_launcher_set_environ (launcher, environment->variables);
  g_subprocess_launcher_set_cwd (launcher, environment->home);
  g_subprocess_launcher_take_fd (launcher, fcntl (fd, F_DUPFD_CLOEXEC, 0), 3);
  output = lanes_process_run (launcher, argv, request->cancellable, error);
  if (output == NULL)
    return FALSE;

  json_object_set_int_member (request->reply, "size", lseek (fd, 0, SEEK_END));
  lseek (fd, 0, SEEK_SET);
  return lanes_request_reply (request, error) &&
         lanes_stream_copy (archive, g_io_stream_get_output_stream (request->channel),
                            request->cancellable, error);
}
