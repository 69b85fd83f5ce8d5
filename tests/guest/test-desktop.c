/* The guest with a real X server, Chromium and xterm. The cases share one desktop. */
#include "lanes-test-guest.h"

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-link-look.h"
#include "lanes-stream.h"

#include <libsoup/soup.h>

/* Sends what it holds whenever Enter is pressed. */
#define FIELD_PAGE                                                                                 \
  "<meta charset=utf-8><textarea autofocus onkeydown=\"if (event.key == 'Enter') { "               \
  "event.preventDefault (); fetch ('/typed', { method: 'POST', body: value }); value = ''; "       \
  "}\"></textarea>"

static LanesTestGuest *guest;
static SoupServer *server;
static GPtrArray *hosts;
static char *typed;
static guint n_restarts[2];

static const struct
{
  const char *path;
  const char *html;
} pages[] = {
  { "/field", FIELD_PAGE },
  { "/guarded", "<script>onbeforeunload = event => event.preventDefault ()</script>" FIELD_PAGE },
  { "/alert", "<script>alert ('Hello')</script>" },
};

static void
serve (SoupServer *unused,
       SoupServerMessage *message,
       const char *path,
       GHashTable *query,
       gpointer data)
{
  SoupMessageBody *body = soup_server_message_get_request_body (message);

  soup_server_message_set_status (message, SOUP_STATUS_OK, NULL);
  if (g_str_equal (path, "/typed"))
    typed = g_strndup (body->data, body->length);
  else if (g_str_equal (path, "/moved"))
    soup_server_message_set_redirect (message, SOUP_STATUS_FOUND, "/field");
  else if (g_str_equal (path, "/file.bin"))
    soup_server_message_set_response (message, "application/octet-stream", SOUP_MEMORY_STATIC,
                                      "contents", 8);

  for (gsize i = 0; i < G_N_ELEMENTS (pages); i++)
    if (g_str_equal (path, pages[i].path))
      soup_server_message_set_response (message, "text/html", SOUP_MEMORY_STATIC, pages[i].html,
                                        strlen (pages[i].html));
}

static void
note_host (SoupServer *unused, SoupServerMessage *message)
{
  g_ptr_array_add (hosts, g_strdup (soup_message_headers_get_one (
                              soup_server_message_get_request_headers (message), "Host")));
}

static void
on_proxy_connection (LanesLink *link, GIOStream *connection)
{
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string ("127.0.0.1", 80);

  soup_server_accept_iostream (server, connection, address, address, NULL);
}

static void
on_restarted (LanesLink *link, LanesPart part)
{
  n_restarts[part]++;
}

LANES_SUSPENDS static void
attach (void)
{
  lanes_test_guest_attach (guest);
  g_signal_connect (guest->link, "proxy-connection", G_CALLBACK (on_proxy_connection), NULL);
  g_signal_connect (guest->link, "restarted", G_CALLBACK (on_restarted), NULL);
  lanes_test_guest_set_up (guest, LANES_KIND_DESKTOP);
}

LANES_SUSPENDS static void
navigate (const char *url, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *reached = lanes_link_navigate (guest->link, url, NULL, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (reached, ==, expected ?: url);
}

LANES_SUSPENDS static void
type (const char *text)
{
  g_autoptr (GError) error = NULL;

  lanes_link_type (guest->link, text, NULL, &error);
  g_assert_no_error (error);
}

LANES_SUSPENDS static void
assert_field_holds (const char *expected)
{
  g_clear_pointer (&typed, g_free);
  type ("\n");
  lanes_test_wait_until (typed);
  g_assert_cmpstr (typed, ==, expected);
}

LANES_SUSPENDS static void
assert_vnc_answers (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GIOStream) vnc = lanes_link_open_vnc (guest->link, NULL, &error);
  char version[4];

  g_assert_no_error (error);
  g_assert_true (lanes_stream_read_exactly (g_io_stream_get_input_stream (vnc), version,
                                            sizeof version, NULL, NULL));
  g_assert_cmpmem (version, sizeof version, "RFB ", 4);
}

static GStrv
create_texts (void)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (GString) chinese = g_string_new (NULL);
  g_autoptr (GString) mixed = g_string_new (NULL);

  for (gunichar i = 0; i < 300; i++)
    {
      g_string_append_unichar (chinese, 0x4e00 + 7 * i);
      g_string_append_c (g_string_append_unichar (mixed, 0x3041 + i % 80), ' ' + i % 95);
    }
  g_strv_builder_add_many (builder, "Здравствуй 東京 🙂", "ÉCOLE Ñandú",
                           "a<b>c|d~\"@", "--delay 5 $(id)",
                           "ßẞ İı Σς € e\u0301 👩‍👩‍👧 مرحبا",
                           chinese->str, mixed->str, "plain again", NULL);
  return g_strv_builder_end (builder);
}

static void
test_starts (void)
{
  attach ();
  g_assert_true (lanes_link_has_display (guest->link));
  assert_vnc_answers ();
}

/* What a snapshot goes through, and then the set-up of a lane that starts from it. */
LANES_SUSPENDS static void
test_snapshot_serves_a_lane (void)
{
  static const char *const newest = "pgrep -n -f -- \"--type=[r]enderer.*$HOME\"";
  const LanesDesktopSetup setup = { LANES_KIND_DESKTOP, 1280, 800,
                                    .environment = (const char *const[]){ "OWN=yes", NULL } };
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonObject) reply = lanes_link_ask (guest->link, "come-to-rest", NULL, NULL, &error);
  g_autofree char *blank = lanes_test_guest_run (guest, newest);
  g_autofree char *site = NULL;

  g_assert_no_error (error);
  lanes_link_set_up (guest->link, &setup, NULL, &error);
  g_assert_no_error (error);
  lanes_test_guest_assert_prints (
      guest, "grep -c -z OWN=yes /proc/$(pgrep -P $PPID -x openbox)/environ", "1\n");

  navigate ("http://site.test/field", NULL);
  site = lanes_test_guest_run (guest, newest);
  g_assert_cmpstr (site, !=, blank);
  g_assert_cmpuint (n_restarts[LANES_PART_BROWSER], ==, 0);
  lanes_test_guest_set_up (guest, LANES_KIND_DESKTOP);
}

static void
test_navigate_follows_redirects (void)
{
  navigate ("http://site.test/moved", "http://site.test/field");
  navigate ("http://site.test/field#part", NULL);
}

static void
test_navigate_says_why_it_failed (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (lanes_link_navigate (guest->link, "http://site.test:9/", NULL, &error));
  g_assert_error (error, LANES_ERROR, LANES_ERROR_FAILED);
  g_assert_nonnull (strstr (error->message, "ERR_UNSAFE_PORT"));
}

static void
test_navigate_leaves_dialogs_behind (void)
{
  navigate ("http://site.test/guarded", NULL);
  type ("unsaved");
  assert_field_holds ("unsaved");
  navigate ("http://site.test/alert", NULL);
  navigate ("http://site.test/field", NULL);
}

static void
test_download_lands_in_downloads (void)
{
  g_autofree char *path = g_build_filename (guest->root, "Downloads", "file.bin", NULL);

  navigate ("http://site.test/file.bin", "http://site.test/field");
  lanes_test_wait_until (g_file_test (path, G_FILE_TEST_EXISTS));
}

static void
test_types_into_chromium (void)
{
  g_auto (GStrv) texts = create_texts ();

  navigate ("http://site.test/field", NULL);
  for (GStrv text = texts; *text; text++)
    {
      type (*text);
      assert_field_holds (*text);
    }
}

static void
test_types_into_xterm (void)
{
  g_auto (GStrv) texts = create_texts ();
  g_autofree char *lines = g_strjoinv ("\n", texts);
  g_autofree char *expected = g_strconcat (lines, "\n", NULL);

  lanes_test_guest_assert_prints (
      guest,
      "xterm -e sh -c 'echo $WINDOWID >window; sed -n \"/^end$/q; p\" >part; mv part typed' & "
      "until [ -s window ] && [ \"$(xdotool getactivewindow)\" = \"$(cat window)\" ]; do sleep "
      "0.05; done",
      "");
  type (expected);
  type ("end\n");
  lanes_test_guest_assert_prints (guest, "until [ -e typed ]; do sleep 0.05; done; cat typed",
                                  expected);
  lanes_test_guest_assert_prints (
      guest, "until xdotool getactivewindow getwindowname | grep -q Chromium; do sleep 0.05; done",
      "");
}

LANES_SUSPENDS static gboolean
outline_has (char **outline, const char *words)
{
  g_free (*outline);
  *outline = lanes_link_read_screen (guest->link, NULL, 0, NULL, NULL);
  return *outline && strstr (*outline, words);
}

static void
test_reads_a_gtk_program (void)
{
  g_autofree char *program =
      g_canonicalize_filename (g_test_get_filename (G_TEST_BUILT, "sample-program", NULL), NULL);
  g_autofree char *start =
      g_strdup_printf ("GSK_RENDERER=cairo GDK_DEBUG=no-portals '%s' >pressed &", program);
  g_autoptr (LanesControlInfo) control = NULL;
  g_autofree char *outline = NULL;
  g_autofree char *click = NULL;
  g_auto (GStrv) parts = NULL;
  int x;
  int y;

  lanes_test_guest_assert_prints (guest, start, "");
  lanes_test_wait_until (outline_has (&outline, "Delete Everything"));
  g_test_message ("%s", outline);
  g_assert_nonnull (strstr (outline, "\"Shown words\""));
  g_assert_nonnull (strstr (outline, "\"Name\" filled in"));
  g_assert_null (strstr (outline, "Hidden"));
  g_assert_null (strstr (outline, "hunter2"));

  parts = g_regex_split_simple ("button \"Delete Everything\".*\\[(\\w+)\\]", outline, 0, 0);
  g_assert_true (lanes_link_locate (guest->link, parts[1], &x, &y, NULL, NULL));
  control = lanes_link_find_control (guest->link, LANES_ACTIVATION_CLICK, x, y, NULL);
  g_assert_cmpstr (control->label, ==, "Delete Everything");

  click = g_strdup_printf ("xdotool mousemove %d %d click 1; timeout 60 sh -c 'until [ -s pressed "
                           "]; do sleep 0.05; done'",
                           x, y);
  lanes_test_guest_assert_prints (guest, click, "");
  lanes_test_wait_until (outline_has (&outline, "url="));
}

static void
test_types_under_caps_lock (void)
{
  navigate ("http://site.test/field", NULL);
  lanes_test_guest_assert_prints (guest, "xdotool key Caps_Lock", "");
  type ("Mixed éÉ");
  lanes_test_guest_assert_prints (guest, "xdotool key Caps_Lock", "");
  assert_field_holds ("Mixed éÉ");
}

static void
test_reopening_disturbs_nothing (void)
{
  type ("half ");
  attach ();
  assert_vnc_answers ();
  type ("typed");
  assert_field_holds ("half typed");
}

static void
test_renderers_are_sandboxed (void)
{
  lanes_test_guest_assert_prints (guest,
                                  "for pid in $(pgrep -f -- \"--type=[r]enderer.*$HOME\"); do grep "
                                  "-h '^Seccomp:' /proc/$pid/status; done | sort -u",
                                  "Seccomp:\t2\n");
}

static void
test_dead_browser_comes_back (void)
{
  lanes_test_guest_assert_prints (guest, "kill -9 $(pgrep -P $PPID -x chromium)", "");
  lanes_test_wait_until (n_restarts[LANES_PART_BROWSER] == 1);
  g_assert_cmpuint (n_restarts[LANES_PART_DISPLAY], ==, 0);
  navigate ("http://site.test/field", NULL);
}

static void
test_dead_display_comes_back (void)
{
  lanes_test_guest_assert_prints (guest, "kill -9 $(pgrep -P $PPID -x Xtigervnc)", "");
  lanes_test_wait_until (n_restarts[LANES_PART_DISPLAY] == 1);
  assert_vnc_answers ();
  navigate ("http://site.test/field", NULL);
  type ("back");
  assert_field_holds ("back");
}

static void
test_browser_calls_nobody (void)
{
  g_assert_cmpuint (hosts->len, >, 0);
  for (guint i = 0; i < hosts->len; i++)
    g_assert_cmpstr (hosts->pdata[i], ==, "site.test");
}

int
main (int argc, char **argv)
{
  int status;

  lanes_test_init (&argc, &argv);
  hosts = g_ptr_array_new_with_free_func (g_free);
  server = soup_server_new (NULL, NULL);
  soup_server_add_handler (server, NULL, serve, NULL, NULL);
  g_signal_connect (server, "request-read", G_CALLBACK (note_host), NULL);
  guest = lanes_test_guest_start (NULL);

  lanes_test_add ("/guest/desktop/starts", test_starts);
  lanes_test_add ("/guest/desktop/snapshot-serves-a-lane", test_snapshot_serves_a_lane);
  lanes_test_add ("/guest/desktop/navigate-follows-redirects", test_navigate_follows_redirects);
  lanes_test_add ("/guest/desktop/navigate-says-why-it-failed", test_navigate_says_why_it_failed);
  lanes_test_add ("/guest/desktop/navigate-leaves-dialogs-behind",
                  test_navigate_leaves_dialogs_behind);
  lanes_test_add ("/guest/desktop/download-lands-in-downloads", test_download_lands_in_downloads);
  lanes_test_add ("/guest/desktop/types-exactly-into-chromium", test_types_into_chromium);
  lanes_test_add ("/guest/desktop/types-exactly-into-xterm", test_types_into_xterm);
  lanes_test_add ("/guest/desktop/reads-a-gtk-program", test_reads_a_gtk_program);
  lanes_test_add ("/guest/desktop/types-exactly-under-caps-lock", test_types_under_caps_lock);
  lanes_test_add ("/guest/desktop/reopening-the-wire-disturbs-nothing",
                  test_reopening_disturbs_nothing);
  lanes_test_add ("/guest/desktop/renderers-are-sandboxed", test_renderers_are_sandboxed);
  lanes_test_add ("/guest/desktop/dead-browser-comes-back", test_dead_browser_comes_back);
  lanes_test_add ("/guest/desktop/dead-display-comes-back", test_dead_display_comes_back);
  lanes_test_add ("/guest/desktop/browser-calls-nobody-by-itself", test_browser_calls_nobody);
  status = lanes_test_run ();

  lanes_fiber_main ((LanesFiberFunc) lanes_test_guest_stop, guest);
  return status;
}
