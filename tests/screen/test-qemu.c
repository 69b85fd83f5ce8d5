#include "lanes-error.h"
#include "lanes-process.h"
#include "lanes-test.h"
#include "pictures.h"

#include <sys/stat.h>
#include <xkbcommon/xkbcommon-keysyms.h>

/* A boot sector that shows each typed character and writes it to the debug port. */
static const guint8 boot_sector[512] = {
  0xb0,         '>',  /*       mov al, '>' */
  0xe6,         0xe9, /* loop: out 0xe9, al */
  0xb4,         0x0e, /*       mov ah, 0x0e */
  0xcd,         0x10, /*       int 0x10 */
  0xb4,         0x00, /*       mov ah, 0 */
  0xcd,         0x16, /*       int 0x16 */
  0xeb,         0xf4, /*       jmp loop */
  [510] = 0x55, 0xaa,
};

static void
expect_typed (const char *path, const char *expected)
{
  g_autofree char *typed = NULL;
  struct stat status;

  lanes_test_wait_until (stat (path, &status) == 0 && (gsize) status.st_size >= strlen (expected));
  g_assert_true (g_file_get_contents (path, &typed, NULL, NULL));
  g_assert_cmpstr (typed, ==, expected);
}

static guint
count_lit_pixels (LanesScreen *screen)
{
  g_autoptr (GdkPixbuf) picture = capture_screen (screen);
  guint count = 0;

  for (int y = 0; y < gdk_pixbuf_get_height (picture); y++)
    for (int x = 0; x < gdk_pixbuf_get_width (picture); x++)
      count += get_pixel (picture, x, y) != 0;

  return count;
}

static void
test_text_and_pixels (void)
{
  g_autofree char *folder = lanes_test_path (NULL);
  g_autofree char *disk = lanes_test_path ("disk");
  g_autofree char *typed = lanes_test_path ("typed");
  g_autofree char *socket = lanes_test_path ("vnc");
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  g_autoptr (GSubprocess) qemu = NULL;
  g_autoptr (LanesScreen) screen = lanes_screen_new ();
  g_autoptr (GString) expected = g_string_new (">");
  g_autoptr (GError) error = NULL;
  guint lit;

  g_assert_true (g_file_set_contents (disk, (const char *) boot_sector, sizeof boot_sector, NULL));
  g_subprocess_launcher_set_cwd (launcher, folder);
  qemu = g_subprocess_launcher_spawn (launcher, &error, "setpriv", "--pdeathsig", "KILL",
                                      "qemu-system-x86_64", "-nodefaults", "-accel", "tcg", "-m",
                                      "16", "-vga", "std", "-vnc", "unix:vnc", "-debugcon",
                                      "file:typed", "-drive", "file=disk,format=raw", NULL);
  g_assert_no_error (error);

  /* The screen changes its size while this boots. */
  connect_screen (screen, socket);
  expect_typed (typed, expected->str);
  lanes_test_wait_until (lanes_screen_refresh (screen, NULL, NULL) &&
                         lanes_screen_get_width (screen) == 720);
  lit = count_lit_pixels (screen);

  g_assert_false (lanes_screen_type (screen, "abc東", NULL, &error));
  g_assert_error (error, LANES_ERROR, LANES_ERROR_INVALID);

  for (int c = ' '; c <= '~'; c++)
    g_string_append_c (expected, (char) c);
  g_assert_true (lanes_screen_type (screen, expected->str + 1, NULL, NULL));
  expect_typed (typed, expected->str);
  g_assert_cmpuint (count_lit_pixels (screen), >, lit + 1000);

  /* On a German keyboard, a slash needs Shift and an at sign AltGr. */
  lanes_screen_send_key (screen, XKB_KEY_Shift_R, TRUE);
  lanes_screen_send_key (screen, XKB_KEY_slash, TRUE);
  lanes_screen_release_all (screen);
  lanes_screen_send_key (screen, XKB_KEY_ISO_Level3_Shift, TRUE);
  lanes_screen_send_key (screen, XKB_KEY_at, TRUE);
  lanes_screen_release_all (screen);
  expect_typed (typed, g_string_append (expected, "/@")->str);

  lanes_process_end (qemu);
  lanes_test_wait_until (!lanes_screen_is_connected (screen));
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/screen/qemu/types-us-text-and-shows-it", test_text_and_pixels);
  return lanes_test_run ();
}
