#include "lanes-downloads.h"

#define MAX_NAMES 1000

#define FETCHER "\\b(curl|wget)\\b"
#define INTERPRETER "\\b((ba|da|z|k)?sh|python[0-9.]*|node|perl|ruby|php)"

/* Fetching straight into an interpreter, as opposed to piping data into a script of one's own. */
static const char fetch_and_run[] =
    FETCHER "[^;\\n]{0,2000}\\|\\s*(\\S{0,200}/)?(sudo\\s+|env\\s+){0,2}" INTERPRETER
            "(\\s+-[sex]*(\\s|$)|\\s*($|[;&|)\\n]))"
            "|(" INTERPRETER
            "(\\s+-[ce])?|\\beval|\\bsource|(^|\\s)\\.)\\s+[\"']?(<\\(|\\$\\(|`)\\s*" FETCHER;

static const char runner[] = "^(" INTERPRETER "|source|\\.|chmod|exec|env|nohup|sudo|java|dpkg)$";

struct _LanesDownloads
{
  GQueue saved;   /* by the browser */
  GQueue fetched; /* by a command */
};

LanesDownloads *
lanes_downloads_new (void)
{
  return g_new0 (LanesDownloads, 1);
}

void
lanes_downloads_free (LanesDownloads *self)
{
  g_queue_clear_full (&self->saved, g_free);
  g_queue_clear_full (&self->fetched, g_free);
  g_free (self);
}

static const char *
last_step (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash ? slash + 1 : path;
}

static gboolean
knows (GQueue *names, const char *path)
{
  return g_queue_find_custom (names, last_step (path), (GCompareFunc) strcmp) != NULL;
}

static void
remember (GQueue *names, const char *path)
{
  const char *name = last_step (path);

  if (*name == '\0' || *name == '-' || strlen (name) > NAME_MAX || knows (names, name))
    return;
  g_queue_push_tail (names, g_strdup (name));
  if (names->length > MAX_NAMES)
    g_free (g_queue_pop_head (names));
}

void
lanes_downloads_add_all (LanesDownloads *self, LanesDownloads *other)
{
  for (GList *name = other->saved.head; name != NULL; name = name->next)
    remember (&self->saved, name->data);
  for (GList *name = other->fetched.head; name != NULL; name = name->next)
    remember (&self->fetched, name->data);
}

void
lanes_downloads_note_response (LanesDownloads *self,
                               const LanesRequest *request,
                               const LanesPairs *headers)
{
  const char *disposition = lanes_pairs_get (headers, "Content-Disposition") ?: "";
  const char *type = lanes_pairs_get (headers, "Content-Type") ?: "";
  g_autofree char *name = lanes_header_dup_parameter (disposition, "filename");
  const char *path = name ?: request->plain_path;

  if (request->sender == LANES_SENDER_PROGRAM || strchr (last_step (path), '.') == NULL)
    return;
  if (strcasestr (disposition, "attachment") ||
      (request->sender == LANES_SENDER_NAVIGATION &&
       g_regex_match_simple ("^(application/(?!json|xml|xhtml|pdf)|text/x-)", type, G_REGEX_RAW,
                             0)))
    remember (&self->saved, path);
}

static GStrv
split_words (const char *command)
{
  g_auto (GStrv) pieces = g_strsplit_set (command, " \t\"'<", -1);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  for (char **piece = pieces; *piece != NULL; piece++)
    if (**piece != '\0')
      g_strv_builder_add (words, *piece);
  return g_strv_builder_end (words);
}

static gboolean
is_fetcher (const char *word)
{
  return g_str_equal (last_step (word), "curl") || g_str_equal (last_step (word), "wget");
}

/* Whether a file gets its name from the URL. Without -O, curl only prints what it fetches. */
static gboolean
keeps_remote_name (char **words)
{
  for (char **word = words + 1; *word != NULL; word++)
    if (g_regex_match_simple ("^(-[a-zA-Z]*O|--remote-name)", *word, G_REGEX_RAW, 0))
      return TRUE;
  return g_str_equal (last_step (words[0]), "wget");
}

static void
note_fetch (LanesDownloads *self, char **words)
{
  gboolean keeps_name = keeps_remote_name (words);

  for (char **word = words + 1; *word != NULL; word++)
    {
      if (strstr (*word, "://") != NULL)
        (*word)[strcspn (*word, "?#")] = '\0';
      if (**word == '>')
        remember (&self->fetched, *word + strspn (*word, ">"));
      else if ((keeps_name && strstr (*word, "://")) ||
               g_regex_match_simple ("^(-[a-zA-Z]*[oO]|--output(-document)?|>+)$", word[-1],
                                     G_REGEX_RAW, 0))
        remember (&self->fetched, *word);
    }
}

gboolean
lanes_downloads_check_path (LanesDownloads *self, const char *path)
{
  return strstr (path, "Downloads/") || g_str_equal (last_step (path), "Downloads") ||
         knows (&self->saved, path);
}

static gboolean
check_simple_command (LanesDownloads *self, const GRegex *runners, const char *command)
{
  g_auto (GStrv) words = split_words (command);
  const char *program = words[0] ? last_step (words[0]) : "";
  gboolean runs_arguments = g_regex_match (runners, program, 0, NULL);

  if (g_str_equal (program, "ls"))
    return FALSE;
  for (char **word = words; *word != NULL; word++)
    {
      gboolean is_run = word == words ? strchr (*word, '/') != NULL : runs_arguments;

      /* By itself, or through the likes of exec and env. */
      if (is_fetcher (*word) && (word == words || runs_arguments))
        {
          note_fetch (self, word);
          return FALSE;
        }
      if (lanes_downloads_check_path (self, *word) || (is_run && knows (&self->fetched, *word)))
        return TRUE;
    }
  return FALSE;
}

gboolean
lanes_downloads_check_command (LanesDownloads *self, const char *command)
{
  g_auto (GStrv) commands = g_strsplit_set (command, ";&|()`\n", -1);
  g_autoptr (GRegex) runners = g_regex_new (runner, G_REGEX_RAW, 0, NULL);
  gboolean found = g_regex_match_simple (fetch_and_run, command, G_REGEX_RAW, 0);

  for (char **simple = commands; *simple != NULL; simple++)
    found |= check_simple_command (self, runners, *simple);
  return found;
}

static void
store_names (GQueue *names, JsonObject *stored, const char *member)
{
  JsonArray *array = lanes_json_add_array (stored, member);

  for (GList *name = names->head; name != NULL; name = name->next)
    {
      g_autofree char *valid = g_utf8_make_valid (name->data, -1);

      json_array_add_string_element (array, valid);
    }
}

void
lanes_downloads_store (LanesDownloads *self, JsonObject *stored)
{
  store_names (&self->saved, stored, "saved");
  store_names (&self->fetched, stored, "fetched");
}

static void
restore_names (GQueue *names, JsonObject *stored, const char *member)
{
  g_auto (GStrv) read = lanes_json_dup_strings (stored, member);

  for (char **name = read; *name != NULL; name++)
    remember (names, *name);
}

void
lanes_downloads_restore (LanesDownloads *self, JsonObject *stored)
{
  restore_names (&self->saved, stored, "saved");
  restore_names (&self->fetched, stored, "fetched");
}
