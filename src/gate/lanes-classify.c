#include "lanes-classify.h"
#include "lanes-units.h"
#include "lanes-words.h"

#define LARGEST_FORM LANES_MB
#define MAX_SEGMENTS 32
#define MAX_LINK_WORDS 3
#define MAX_BUTTON_WORDS 10

/* Fields whose value names what the server should do. */
static const char *const command_fields[] = {
  "action", "act",    "do",   "op",     "operation", "operation name", "cmd", "command",
  "method", "intent", "task", "submit", "commit",    "call",           NULL,
};

/* Last steps of a path that leave its meaning to the step before. */
static const char *const filler_steps[] = {
  "confirm", "submit", "create", "new", "complete", "place", "process", "finish", "index", NULL,
};

static gboolean
passes_luhn (const char *digits, gsize length)
{
  guint sum = 0;

  for (gsize i = 0; i < length; i++)
    {
      guint digit = (digits[length - 1 - i] - '0') * (i % 2 + 1);

      sum += digit / 10 + digit % 10;
    }
  return sum % 10 == 0;
}

static gboolean
is_card_number (const char *value)
{
  char digits[17];
  gsize length = 0;

  for (; *value != '\0'; value++)
    {
      if (g_ascii_isdigit (*value) && length < sizeof digits - 1)
        digits[length++] = *value;
      else if (*value != ' ' && *value != '-')
        return FALSE;
    }
  digits[length] = '\0';
  /* One number in ten passes the check digit, so also demand an issuer's prefix and length. */
  return length >= 14 && passes_luhn (digits, length) &&
         g_regex_match_simple ("^(4.{15}|(5[1-5]|2[2-7]|35|6[0245]).{14}|3[47].{13}|3[068].{12})$",
                               digits, 0, 0);
}

static gboolean
is_switched_off (const char *value)
{
  return g_str_equal (value, "0") || g_str_equal (value, "false") || g_str_equal (value, "null");
}

static LanesClasses
classify_field (const LanesPair *field, gboolean is_write)
{
  g_autofree char *name = lanes_words_fold (field->name);
  LanesClasses classes = is_card_number (field->value) ? LANES_CLASS_BIT (LANES_CLASS_PAYMENT) : 0;

  if (g_strv_contains (command_fields, name))
    classes |= lanes_words_find (LANES_WORDS_VERBS, field->value);
  if (!is_write || is_switched_off (field->value))
    return classes;

  /* A submit button may have a name and no value; an empty text field means nothing. */
  if (*field->value == '\0')
    return classes | lanes_words_find_exact (LANES_WORDS_VERBS, name);
  if (g_str_equal (name, "query") && g_str_has_prefix (field->value, "mutation"))
    classes |= lanes_words_find (LANES_WORDS_VERBS, field->value);
  return classes | lanes_words_find (LANES_WORDS_FIELDS, name) |
         lanes_words_find_exact (LANES_WORDS_VERBS, name);
}

static gboolean
is_identifier (const char *step)
{
  return strpbrk (step, "0123456789") != NULL;
}

static void
drop_extension (char *step)
{
  static const char *const extensions[] = {
    ".php", ".asp", ".aspx", ".jsp", ".cgi", ".do", ".json"
  };

  for (gsize i = 0; i < G_N_ELEMENTS (extensions); i++)
    if (g_str_has_suffix (step, extensions[i]))
      step[strlen (step) - strlen (extensions[i])] = '\0';
}

/* A read such as /delete?id=3 or /buy/3. A bare /delete is usually the page that asks first. */
static LanesClasses
classify_read_path (const LanesRequest *request, char **steps, guint n_steps)
{
  const LanesPairs *fields = &request->form.fields;

  if (n_steps >= 2 && is_identifier (steps[n_steps - 1]) &&
      strchr (steps[n_steps - 1], '.') == NULL)
    return lanes_words_find_exact (LANES_WORDS_VERBS, steps[n_steps - 2]);
  for (guint i = 0; i < fields->length; i++)
    if (fields->items[i].name[0] != '_')
      return lanes_words_find_exact (LANES_WORDS_VERBS, steps[n_steps - 1]);
  return 0;
}

static LanesClasses
classify_path (const LanesRequest *request, const char *path, gboolean is_write)
{
  g_auto (GStrv) steps = g_strsplit (path, "/", MAX_SEGMENTS);
  guint last = g_strv_length (steps) - 1;
  LanesClasses classes = 0;

  drop_extension (steps[last]);
  if (!is_write)
    return classify_read_path (request, steps, last + 1);

  for (guint i = 0; i <= last; i++)
    classes |= lanes_words_find (LANES_WORDS_VERBS, steps[i]);
  if (last > 0 && g_strv_contains (filler_steps, steps[last]))
    last--;
  return classes | lanes_words_find_exact (LANES_WORDS_NOUNS, steps[last]);
}

static gboolean
is_upload (const LanesRequest *request)
{
  const char *type = lanes_pairs_get (&request->headers, "Content-Type") ?: "";
  gsize size;
  const char *data = g_bytes_get_data (request->body, &size);

  if (request->form.has_file || size > LARGEST_FORM ||
      g_str_has_suffix (request->plain_path, "/git-receive-pack"))
    return TRUE;
  if (size == 0 || !request->form.incomplete ||
      g_str_has_suffix (request->plain_path, "/git-upload-pack"))
    return FALSE;
  return g_str_equal (request->method, "PUT") ||
         g_regex_match_simple (
             "^(image/|audio/|video/|application/(octet-stream|pdf|zip|gzip|x-tar))", type,
             G_REGEX_CASELESS | G_REGEX_RAW, 0) ||
         (strstr (type, "urlencoded") && memchr (data, '\0', size));
}

LanesClasses
lanes_classify_request (const LanesRequest *request)
{
  gboolean is_write = lanes_request_is_write (request) && !request->websocket;
  g_autofree char *lower_path = NULL;
  LanesClasses classes;

  if (!is_write && g_str_equal (request->method, "OPTIONS"))
    return 0;

  /* A capital may begin a word, as in placeOrder, or mean nothing to the server, as in checkOut. */
  lower_path = g_ascii_strdown (request->plain_path, -1);
  classes = classify_path (request, request->plain_path, is_write) |
            classify_path (request, lower_path, is_write);
  for (guint i = 0; i < request->form.fields.length; i++)
    classes |= classify_field (&request->form.fields.items[i], is_write);
  if (lanes_request_may_mean (request, "DELETE"))
    classes |= LANES_CLASS_BIT (LANES_CLASS_DELETE);
  if (is_upload (request))
    classes |= LANES_CLASS_BIT (LANES_CLASS_UPLOAD);
  return classes;
}

LanesClasses
lanes_classify_control (const char *role, const char *label)
{
  g_autofree char *kind = lanes_words_fold (role);
  g_autofree char *words = lanes_words_fold (label);
  guint n_words = 1;

  /* These take text or a choice. What follows is done by a button or a request. */
  if (g_regex_match_simple (
          "text ?(box|field|area)|entry|search|combo|check|radio|option|^tab$|page "
          "tab|heading|document|web area",
          kind, 0, 0))
    return 0;

  for (const char *p = words; *p != '\0'; p++)
    n_words += *p == ' ';
  /* A longer link is the title of something to read. */
  if (n_words >
      (strstr (kind, "button") || strstr (kind, "menu") ? MAX_BUTTON_WORDS : MAX_LINK_WORDS))
    return 0;
  return lanes_words_find (LANES_WORDS_LABELS, words);
}
