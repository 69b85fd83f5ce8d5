#include "config.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-json.h"
#include "lanes-secrets.h"

#define MAX_VALUE 16384

/* A shorter spelling would mask ordinary text by chance. */
#define MIN_SPELLING 4

typedef struct
{
  const LanesSecretUse *use;
  char *placeholder;
  char *value;
  gint64 expires;           /* by the calendar, which goes on while the host sleeps */
  gint64 expires_monotonic; /* and by the clock that cannot be set back */
} Secret;

struct _LanesSecrets
{
  GArray *secrets;
};

static void
secret_clear (gpointer data)
{
  Secret *secret = data;

  explicit_bzero (secret->value, strlen (secret->value));
  g_free (secret->value);
  g_free (secret->placeholder);
}

LanesSecrets *
lanes_secrets_new (void)
{
  LanesSecrets *self = g_new0 (LanesSecrets, 1);

  self->secrets = g_array_new (FALSE, FALSE, sizeof (Secret));
  g_array_set_clear_func (self->secrets, secret_clear);
  return self;
}

void
lanes_secrets_free (LanesSecrets *self)
{
  g_array_unref (self->secrets);
  g_free (self);
}

gboolean
lanes_secret_check_value (const char *name, const char *value, GError **error)
{
  gboolean valid =
      *value != '\0' && strlen (value) <= MAX_VALUE && g_utf8_validate (value, -1, NULL);

  for (const char *p = value; valid && *p != '\0'; p++)
    valid = !g_ascii_iscntrl (*p);
  return valid ||
         lanes_fail (
             error, LANES_ERROR_INVALID,
             _ ("The secret %s must be one line of text, neither empty nor longer than 16 KB."),
             name);
}

gboolean
lanes_secrets_add (LanesSecrets *self,
                   const LanesSecretUse *use,
                   const char *value,
                   gint64 since,
                   GError **error)
{
  Secret secret = { use };

  if (!lanes_secret_check_value (use->name, value, error))
    return FALSE;
  secret.placeholder = g_strconcat ("lanes-secret-", use->name, NULL);
  secret.value = g_strdup (value);
  secret.expires = secret.expires_monotonic = G_MAXINT64;
  if (use->lifetime > 0)
    {
      gint64 lifetime = (gint64) use->lifetime * G_USEC_PER_SEC;

      secret.expires = since + lifetime;
      secret.expires_monotonic =
          g_get_monotonic_time () + MIN (secret.expires - g_get_real_time (), lifetime);
    }
  g_array_append_val (self->secrets, secret);
  return TRUE;
}

gboolean
lanes_secrets_contain (LanesSecrets *self, const LanesSecretUse *use)
{
  for (guint i = 0; i < self->secrets->len; i++)
    if (g_array_index (self->secrets, Secret, i).use == use)
      return TRUE;
  return FALSE;
}

GStrv
lanes_secrets_dup_environment (LanesSecrets *self)
{
  GStrv environment = g_new0 (char *, 1);

  for (guint i = 0; i < self->secrets->len; i++)
    {
      const Secret *secret = &g_array_index (self->secrets, Secret, i);

      environment = g_environ_setenv (environment, secret->use->name, secret->placeholder, TRUE);
    }
  return environment;
}

/* Replaces the first placeholder that is not the start of a longer one. */
static gboolean
fill_text (const Secret *secret, char **text)
{
  for (char *found = *text; (found = strstr (found, secret->placeholder)) != NULL; found++)
    {
      const char *rest = found + strlen (secret->placeholder);
      g_autofree char *before = NULL;

      if (g_ascii_isalnum (*rest) || *rest == '_')
        continue;
      *found = '\0';
      before = *text;
      *text = g_strconcat (before, secret->value, rest, NULL);
      return TRUE;
    }
  return FALSE;
}

/* git and `curl -u` hide the placeholder in base 64. */
static void
fill_basic (const Secret *secret, char **value)
{
  gsize length;
  g_autofree guchar *decoded = g_base64_decode (*value + strlen ("Basic "), &length);
  g_autofree char *plain = g_strndup ((char *) decoded, length);
  g_autofree char *encoded = NULL;

  if (plain == NULL || !fill_text (secret, &plain))
    return;
  encoded = g_base64_encode ((guchar *) plain, strlen (plain));
  g_free (*value);
  *value = g_strconcat ("Basic ", encoded, NULL);
}

static void
fill_headers (const Secret *secret, LanesPairs *headers)
{
  LANES_PAIRS_FOREACH (header, headers)
    if (g_ascii_strcasecmp (header->name, secret->use->header ?: "Authorization") == 0 &&
        !fill_text (secret, &header->value) &&
        g_ascii_strncasecmp (header->value, "Basic ", 6) == 0)
      fill_basic (secret, &header->value);
}

static char *
fill_form (const Secret *secret, const char *text)
{
  g_auto (GStrv) fields = g_strsplit (text, "&", -1);

  for (char **field = fields; *field != NULL; field++)
    {
      char *equals = strchr (*field, '=');
      g_autofree char *name = equals ? lanes_unescape (*field, equals - *field, TRUE) : NULL;
      g_autofree char *escaped = NULL;
      g_autofree char *start = NULL;

      if (g_strcmp0 (name, secret->use->field) != 0 ||
          !g_str_equal (equals + 1, secret->placeholder))
        continue;
      escaped = g_uri_escape_string (secret->value, NULL, FALSE);
      equals[1] = '\0';
      start = *field;
      *field = g_strconcat (start, escaped, NULL);
      return g_strjoinv ("&", fields);
    }
  return NULL;
}

static char *
fill_json (const Secret *secret, const char *text)
{
  g_autoptr (JsonObject) object = lanes_json_parse_object (text, -1, NULL);

  if (g_strcmp0 (lanes_json_get_string (object, secret->use->field, NULL), secret->placeholder) !=
      0)
    return NULL;
  json_object_set_string_member (object, secret->use->field, secret->value);
  return lanes_json_print_object (object);
}

static void
fill_body (const Secret *secret, const LanesRequest *request, GBytes **body)
{
  const char *type = lanes_pairs_get (&request->headers, "Content-Type") ?: "";
  gboolean is_form = strcasestr (type, "urlencoded") != NULL;
  g_autofree char *text = NULL;
  char *filled;

  if (request->form.incomplete || g_bytes_get_size (*body) == 0 ||
      (!is_form && !strcasestr (type, "json")) || strcasestr (type, "multipart"))
    return;
  text = g_strndup (g_bytes_get_data (*body, NULL), g_bytes_get_size (*body));
  filled = is_form ? fill_form (secret, text) : fill_json (secret, text);
  if (filled == NULL)
    return;
  g_bytes_unref (*body);
  *body = g_bytes_new_take (filled, strlen (filled));
}

static gboolean
is_due (const Secret *secret, const LanesRequest *request)
{
  return lanes_sites_find (secret->use->hosts, &request->url->destination) &&
         g_get_real_time () < secret->expires &&
         g_get_monotonic_time () < secret->expires_monotonic &&
         (secret->use->path == NULL ||
          lanes_request_path_surely_matches (request, secret->use->path));
}

void
lanes_secrets_fill (LanesSecrets *self,
                    const LanesRequest *request,
                    LanesPairs *headers,
                    GBytes **body)
{
  for (guint i = 0; i < self->secrets->len; i++)
    {
      const Secret *secret = &g_array_index (self->secrets, Secret, i);

      if (!is_due (secret, request))
        continue;
      if (secret->use->field != NULL)
        fill_body (secret, request, body);
      else
        fill_headers (secret, headers);
    }
}

static void
take_spelling (GPtrArray *spellings, char *text)
{
  if (strlen (text) >= MIN_SPELLING &&
      !g_ptr_array_find_with_equal_func (spellings, text, g_str_equal, NULL))
    g_ptr_array_add (spellings, text);
  else
    g_free (text);
}

static void
add_spellings (GPtrArray *spellings, const char *value)
{
  g_autoptr (GString) json = g_string_new (value);
  gsize length = strlen (value);

  take_spelling (spellings, g_strdup (value));
  take_spelling (spellings, g_uri_escape_string (value, NULL, FALSE));
  take_spelling (spellings, g_markup_escape_text (value, -1));
  g_string_replace (json, "\\", "\\\\", 0);
  g_string_replace (json, "\"", "\\\"", 0);
  take_spelling (spellings, g_strdup (json->str));
  g_string_replace (json, "/", "\\/", 0);
  take_spelling (spellings, g_strdup (json->str));

  /* Inside longer base 64 text the value can start at any of three offsets. */
  for (gsize skip = 0; skip < 3 && skip < length; skip++)
    take_spelling (spellings,
                   g_base64_encode ((const guchar *) value + skip, (length - skip) / 3 * 3));
}

GStrv
lanes_secrets_dup_spellings (LanesSecrets *self, const LanesDestination *destination)
{
  GPtrArray *spellings = g_ptr_array_new_null_terminated (0, NULL, TRUE);

  for (guint i = 0; i < self->secrets->len; i++)
    if (lanes_sites_find (g_array_index (self->secrets, Secret, i).use->hosts, destination))
      add_spellings (spellings, g_array_index (self->secrets, Secret, i).value);
  return (GStrv) g_ptr_array_free (spellings, spellings->len == 0);
}
