#include "config.h"

#include <glib/gi18n.h>

#include "lanes-classify.h"
#include "lanes-request.h"
#include "lanes-text.h"
#include "lanes-units.h"

#define MAX_SHOWN 16000
#define MAX_SHOWN_HEADER 200

static const char *const override_headers[] = { "X-HTTP-Method-Override", "X-HTTP-Method",
                                                "X-Method-Override", NULL };

/* Where Chromium calls home, whatever flags it is given. */
static const char *const vendor_domains[] = {
  "google.com", "googleapis.com", "gstatic.com",  "googleusercontent.com",
  "gvt1.com",   "gvt2.com",       "chromium.org", NULL,
};

static gboolean
is_vendor (const char *host)
{
  for (const char *const *domain = vendor_domains; *domain != NULL; domain++)
    if (g_str_equal (host, *domain) || lanes_host_is_below (host, *domain))
      return TRUE;
  return FALSE;
}

static LanesSender
guess_navigation (const LanesPairs *headers)
{
  if (lanes_pairs_get (headers, "Sec-Purpose") || lanes_pairs_get (headers, "Purpose"))
    return LANES_SENDER_PAGE; /* a prefetch */
  if (!lanes_pairs_get (headers, "Sec-Fetch-Dest") ||
      lanes_pairs_has (headers, "Sec-Fetch-Dest", "document"))
    return LANES_SENDER_NAVIGATION;
  return lanes_pairs_get (headers, "Sec-Fetch-User") ? LANES_SENDER_USED_FRAME : LANES_SENDER_FRAME;
}

static LanesSender
guess_sender (const LanesRequest *self)
{
  const LanesPairs *headers = &self->headers;
  const char *agent = lanes_pairs_get (headers, "User-Agent") ?: "";
  gboolean has_page = lanes_pairs_get (headers, "Referer") || lanes_pairs_get (headers, "Origin");

  if (strstr (agent, "Chrom") == NULL && !lanes_pairs_get (headers, "Sec-Fetch-Site"))
    return LANES_SENDER_PROGRAM;
  /* Over plain HTTP there are no Sec-Fetch headers, and a frame looks like a tab. */
  if (lanes_pairs_has (headers, "Sec-Fetch-Mode", "navigate") ||
      lanes_pairs_get (headers, "Upgrade-Insecure-Requests"))
    return guess_navigation (headers);
  if (lanes_pairs_has (headers, "Sec-Fetch-Site", "none"))
    return LANES_SENDER_BROWSER;
  if (!lanes_pairs_get (headers, "Sec-Fetch-Site") && !has_page &&
      is_vendor (self->url->destination.host))
    return LANES_SENDER_BROWSER;
  return lanes_request_is_tunnel (self) ? LANES_SENDER_NAVIGATION : LANES_SENDER_PAGE;
}

/* Whether the server will decode the body before it looks for fields. */
static gboolean
is_encoded (const LanesPairs *headers)
{
  g_autofree char *charset =
      lanes_header_dup_parameter (lanes_pairs_get (headers, "Content-Type") ?: "", "charset");

  return lanes_pairs_get (headers, "Content-Encoding") ||
         (charset != NULL && g_ascii_strcasecmp (charset, "utf-8") != 0);
}

LanesRequest *
lanes_request_new (const char *method, LanesUrl *url, const LanesPairs *headers, GBytes *body)
{
  LanesRequest *self = g_new0 (LanesRequest, 1);

  self->method = g_ascii_strup (method, -1);
  self->url = url;
  self->body = body ? g_bytes_ref (body) : g_bytes_new_static ("", 0);
  for (guint i = 0; headers != NULL && i < headers->length; i++)
    lanes_pairs_add (&self->headers, headers->items[i].name, headers->items[i].value);

  self->body_hash = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, self->body);
  self->plain_path = lanes_url_dup_plain_path (url);
  self->websocket = lanes_pairs_has (&self->headers, "Upgrade", "websocket");
  lanes_form_read (&self->form, lanes_url_get_query (url),
                   lanes_pairs_get (&self->headers, "Content-Type"), self->body);
  if (lanes_request_is_tunnel (self) || is_encoded (&self->headers))
    self->form.incomplete = TRUE;
  self->sender = guess_sender (self);
  self->classes = lanes_classify_request (self);
  return self;
}

LanesRequest *
lanes_request_new_tunnel (const LanesDestination *destination, const LanesPairs *headers)
{
  return lanes_request_new ("CONNECT", lanes_url_new (destination->port != 80, destination, "/"),
                            headers, NULL);
}

void
lanes_request_free (LanesRequest *self)
{
  g_free (self->method);
  lanes_url_free (self->url);
  lanes_pairs_clear (&self->headers);
  g_bytes_unref (self->body);
  g_free (self->body_hash);
  g_free (self->plain_path);
  lanes_form_clear (&self->form);
  g_free (self);
}

gboolean
lanes_request_is_tunnel (const LanesRequest *self)
{
  return g_str_equal (self->method, "CONNECT");
}

/* A NULL @method matches any. */
static gboolean
names_method (const LanesPairs *pairs, const char *name, const char *method)
{
  LANES_PAIRS_FOREACH (pair, pairs)
    if (g_ascii_strcasecmp (pair->name, name) == 0 &&
        (method == NULL || g_ascii_strcasecmp (pair->value, method) == 0))
      return TRUE;
  return FALSE;
}

static gboolean
overrides_with (const LanesRequest *self, const char *method)
{
  for (const char *const *name = override_headers; *name != NULL; name++)
    if (names_method (&self->headers, *name, method))
      return TRUE;
  return names_method (&self->form.fields, "_method", method);
}

gboolean
lanes_request_may_mean (const LanesRequest *self, const char *method)
{
  return g_str_equal (self->method, method) || overrides_with (self, method);
}

gboolean
lanes_request_overrides_method (const LanesRequest *self)
{
  return overrides_with (self, NULL);
}

gboolean
lanes_request_path_may_match (const LanesRequest *self, const char *pattern)
{
  g_autofree char *path = lanes_url_dup_path (self->url);
  g_autofree char *folder = g_strconcat (self->plain_path, "/", NULL);

  return lanes_glob_matches (pattern, path, TRUE) ||
         lanes_glob_matches (pattern, self->plain_path, TRUE) ||
         lanes_glob_matches (pattern, folder, TRUE);
}

gboolean
lanes_request_path_surely_matches (const LanesRequest *self, const char *pattern)
{
  g_autofree char *path = lanes_url_dup_path (self->url);
  gboolean is_folder = g_str_has_suffix (path, "/") && self->plain_path[1] != '\0';
  g_autofree char *plain = g_strconcat (self->plain_path, is_folder ? "/" : "", NULL);

  /* Servers disagree about dot segments and parameters, so a path that has any matches only “/” and
   * a star. */
  return g_str_equal (pattern, "/*") ||
         (g_str_equal (path, plain) && lanes_glob_matches (pattern, path, FALSE));
}

gboolean
lanes_request_is_write (const LanesRequest *self)
{
  static const char *const reads[] = { "GET", "HEAD", "OPTIONS", NULL };

  return !g_strv_contains (reads, self->method) || self->websocket ||
         g_bytes_get_size (self->body) > 0 || lanes_request_overrides_method (self);
}

char *
lanes_request_dup_identity (const LanesRequest *self)
{
  g_autofree char *url = lanes_url_to_string (self->url);

  return g_strjoin (" ", self->method, url, self->body_hash,
                    lanes_request_overrides_method (self) || self->websocket ? "+" : NULL, NULL);
}

static void
describe_header (const LanesPair *header, GString *text)
{
  static const char routine[] =
      "^(Accept(-Encoding|-Language)?|Cache-Control|Connection|Content-(Length|Type)|Priority|"
      "Sec-(Fetch|CH|WebSocket)-.*|Upgrade-Insecure-Requests|User-Agent)$";
  g_autofree char *value = lanes_text_line (header->value, MAX_SHOWN_HEADER);
  gsize length = strlen (header->value);

  if (length < MAX_SHOWN_HEADER &&
      g_regex_match_simple (routine, header->name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
    return;
  g_string_append_printf (text, "\n%.60s: ", header->name);
  if (g_ascii_strcasecmp (header->name, "Cookie") == 0 ||
      g_ascii_strcasecmp (header->name, "Authorization") == 0)
    g_string_append_printf (
        text, ngettext ("(%zu character, not shown)", "(%zu characters, not shown)", length),
        length);
  else
    g_string_append (text, value);
}

static void
describe_body (const LanesRequest *self, GString *text)
{
  const LanesPairs *fields = &self->form.fields;
  const char *type = lanes_pairs_get (&self->headers, "Content-Type") ?: "";
  gsize size;
  const char *data = g_bytes_get_data (self->body, &size);

  if (!self->form.incomplete && (strstr (type, "form-data") || strstr (type, "urlencoded")))
    {
      /* Each value is cut on its own, so that a long one cannot push the others out of sight. */
      gsize share = MAX (40, MAX_SHOWN / MAX (1, fields->length));

      for (guint i = self->form.n_from_query; i < fields->length; i++)
        {
          g_autofree char *name = lanes_text_line (fields->items[i].name, 100);
          g_autofree char *value = lanes_text_line (fields->items[i].value, share);

          g_string_append_printf (text, "%s = %s\n", name, value);
        }
    }
  else if (memchr (data, '\0', MIN (size, MAX_SHOWN)) == NULL)
    {
      g_autofree char *valid = g_utf8_make_valid (data, MIN (size, MAX_SHOWN));

      g_string_append_printf (text, "%s%s\n", valid, size > MAX_SHOWN ? "…" : "");
    }
}

char *
lanes_request_describe (const LanesRequest *self)
{
  g_autofree char *url = lanes_url_to_string (self->url);
  g_autofree char *size = lanes_size_format (g_bytes_get_size (self->body));
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%s %s", self->method, url);
  for (guint i = 0; i < self->headers.length; i++)
    describe_header (&self->headers.items[i], text);
  if (g_bytes_get_size (self->body) > 0)
    {
      g_string_append (text, "\n\n");
      describe_body (self, text);
      g_string_append_c (text, '\n');
      g_string_append_printf (text, _ ("Body: %s, SHA-256 %s"), size, self->body_hash);
    }
  return g_string_free (text, FALSE);
}
