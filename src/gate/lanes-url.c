#include "config.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-text.h"
#include "lanes-url.h"

LanesUrl *
lanes_url_new (gboolean secure, const LanesDestination *destination, const char *target)
{
  LanesUrl *self = g_new0 (LanesUrl, 1);
  GString *escaped = g_string_new (*target == '/' ? "" : "/");

  for (const char *p = target; *p != '\0' && *p != '#'; p++)
    {
      if (g_ascii_isgraph (*p))
        g_string_append_c (escaped, *p);
      else
        g_string_append_printf (escaped, "%%%02X", (guchar) *p);
    }
  self->secure = secure;
  self->destination = *destination;
  self->target = g_string_free (escaped, FALSE);
  return self;
}

LanesUrl *
lanes_url_parse (const char *text, GError **error)
{
  gboolean secure = g_ascii_strncasecmp (text, "https://", 8) == 0;
  g_autofree char *authority = NULL;
  LanesDestination destination;
  const char *rest;
  const char *at;

  if (strnlen (text, LANES_URL_MAX + 1) > LANES_URL_MAX)
    {
      lanes_fail (error, LANES_ERROR_INVALID, _ ("An address can have at most %d characters."),
                  LANES_URL_MAX);
      return NULL;
    }
  if (!secure && g_ascii_strncasecmp (text, "http://", 7) != 0)
    {
      g_autofree char *shown = lanes_text_line (text, 80);

      lanes_fail (error, LANES_ERROR_INVALID,
                  _ ("“%s” is not a web address. It must start with http:// or https://."), shown);
      return NULL;
    }

  rest = strchr (text, ':') + 3;
  authority = g_strndup (rest, strcspn (rest, "/\\?#"));
  rest += strlen (authority);
  at = strrchr (authority, '@');
  if (!lanes_destination_parse (&destination, at ? at + 1 : authority, secure ? 443 : 80, error))
    return NULL;
  return lanes_url_new (secure, &destination, *rest == '\\' ? rest + 1 : rest);
}

void
lanes_url_free (LanesUrl *self)
{
  g_free (self->target);
  g_free (self);
}

char *
lanes_url_dup_authority (const LanesUrl *self)
{
  return lanes_destination_to_string (&self->destination, self->secure ? 443 : 80);
}

char *
lanes_url_to_string (const LanesUrl *self)
{
  g_autofree char *authority = lanes_url_dup_authority (self);

  return g_strconcat (self->secure ? "https://" : "http://", authority, self->target, NULL);
}

char *
lanes_url_dup_path (const LanesUrl *self)
{
  return lanes_unescape (self->target, strcspn (self->target, "?"), FALSE);
}

const char *
lanes_url_get_query (const LanesUrl *self)
{
  const char *mark = strchr (self->target, '?');

  return mark ? mark + 1 : NULL;
}

char *
lanes_url_dup_plain_path (const LanesUrl *self)
{
  g_autofree char *once = lanes_url_dup_path (self);
  /* A front server and the application behind it may each unescape. */
  g_autofree char *twice = lanes_unescape (once, strlen (once), FALSE);
  g_auto (GStrv) segments = g_strsplit_set (twice, "/\\", -1);
  GString *path = g_string_new (NULL);

  for (char **segment = segments; *segment != NULL; segment++)
    {
      (*segment)[strcspn (*segment, ";")] = '\0';
      if (g_str_equal (*segment, ".."))
        g_string_truncate (path, path->len > 0 ? strrchr (path->str, '/') - path->str : 0);
      else if (**segment != '\0' && !g_str_equal (*segment, "."))
        g_string_append_printf (path, "/%s", *segment);
    }
  if (path->len == 0)
    g_string_append_c (path, '/');
  return g_string_free (path, FALSE);
}

char *
lanes_unescape (const char *text, gsize length, gboolean plus_is_space)
{
  g_autoptr (GString) plain = g_string_sized_new (length);

  for (gsize i = 0; i < length; i++)
    {
      if (text[i] == '%' && i + 2 < length && g_ascii_isxdigit (text[i + 1]) &&
          g_ascii_isxdigit (text[i + 2]))
        {
          g_string_append_c (plain, g_ascii_xdigit_value (text[i + 1]) * 16 +
                                        g_ascii_xdigit_value (text[i + 2]));
          i += 2;
        }
      else
        g_string_append_c (plain, text[i] == '+' && plus_is_space ? ' ' : text[i]);
    }
  return g_utf8_make_valid (plain->str, plain->len);
}

gboolean
lanes_glob_matches (const char *pattern, const char *text, gboolean any_case)
{
  const char *after_star = NULL;
  const char *retry = NULL;

  while (*text != '\0')
    {
      if (*pattern == '*')
        {
          after_star = ++pattern;
          retry = text;
        }
      else if (*pattern == *text ||
               (any_case && g_ascii_tolower (*pattern) == g_ascii_tolower (*text)))
        {
          pattern++;
          text++;
        }
      else if (after_star != NULL)
        {
          pattern = after_star;
          text = ++retry;
        }
      else
        return FALSE;
    }
  return pattern[strspn (pattern, "*")] == '\0';
}
