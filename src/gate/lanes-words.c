#include "lanes-words.h"
#include "lanes-gate-resources.h"

#define MAX_TEXT 256

typedef struct
{
  LanesClass action_class;
  char *folded;
  gboolean unspaced; /* in a script that does not put spaces between words */
} Entry;

static const char *const list_names[] = {
  [LANES_WORDS_LABELS] = "labels",
  [LANES_WORDS_VERBS] = "verbs",
  [LANES_WORDS_NOUNS] = "nouns",
  [LANES_WORDS_FIELDS] = "fields",
};

char *
lanes_words_fold (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, strnlen (text, MAX_TEXT));
  g_autofree char *decomposed = g_utf8_normalize (valid, -1, G_NORMALIZE_NFKD);
  GString *words = g_string_new (NULL);
  gunichar previous = ' ';

  for (const char *p = decomposed; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);

      if (g_unichar_ismark (c) || g_unichar_type (c) == G_UNICODE_FORMAT)
        continue;
      if (g_unichar_isalnum (c))
        {
          if (words->len > 0 && (!g_unichar_isalnum (previous) ||
                                 (g_unichar_islower (previous) && g_unichar_isupper (c))))
            g_string_append_c (words, ' ');
          g_string_append_unichar (words, g_unichar_tolower (c));
        }
      previous = c;
    }
  return g_string_free (words, FALSE);
}

static void
add_entries (GArray *entries, GKeyFile *file, const char *group, const char *key)
{
  g_auto (GStrv) words = g_key_file_get_string_list (file, group, key, NULL, NULL);

  for (char **word = words; *word != NULL; word++)
    {
      Entry entry = {
        .action_class = lanes_enum_from_nick (LANES_TYPE_CLASS, group, LANES_CLASS_WRITE),
        .folded = lanes_words_fold (*word),
        .unspaced = g_unichar_iswide (g_utf8_get_char (*word)),
      };

      g_array_append_val (entries, entry);
    }
}

static GArray *
load_list (LanesWordList list)
{
  g_autoptr (GBytes) bytes = g_resource_lookup_data (
      lanes_gate_get_resource (), "/io/github/agentlanes/Lanes/action-words.ini", 0, NULL);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) groups = NULL;

  if (!g_key_file_load_from_bytes (file, bytes, G_KEY_FILE_KEEP_TRANSLATIONS, &error))
    g_error ("action-words.ini: %s", error->message);
  groups = g_key_file_get_groups (file, NULL);
  for (char **group = groups; *group != NULL; group++)
    {
      g_auto (GStrv) keys = g_key_file_get_keys (file, *group, NULL, NULL);

      for (char **key = keys; *key != NULL; key++)
        if (g_str_has_prefix (*key, list_names[list]))
          add_entries (entries, file, *group, *key);
    }
  return entries;
}

static gboolean
contains (const char *folded, const Entry *entry)
{
  for (const char *p = strstr (folded, entry->folded); p != NULL; p = strstr (p + 1, entry->folded))
    {
      char after = p[strlen (entry->folded)];

      if (entry->unspaced || ((p == folded || p[-1] == ' ') && (after == '\0' || after == ' ')))
        return TRUE;
    }
  return FALSE;
}

static LanesClasses
find (LanesWordList list, const char *text, gboolean exact)
{
  static GArray *lists[G_N_ELEMENTS (list_names)];
  g_autofree char *folded = lanes_words_fold (text);
  LanesClasses classes = 0;

  if (g_once_init_enter (&lists[list]))
    g_once_init_leave (&lists[list], load_list (list));
  for (guint i = 0; i < lists[list]->len; i++)
    {
      const Entry *entry = &g_array_index (lists[list], Entry, i);

      if (exact ? g_str_equal (folded, entry->folded) : contains (folded, entry))
        classes |= LANES_CLASS_BIT (entry->action_class);
    }
  return classes;
}

LanesClasses
lanes_words_find (LanesWordList list, const char *text)
{
  return find (list, text, FALSE);
}

LanesClasses
lanes_words_find_exact (LanesWordList list, const char *text)
{
  return find (list, text, TRUE);
}
