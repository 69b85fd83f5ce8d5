#include "config.h"

#include "lanes-recipe.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-image-resources.h"
#include "lanes-image.h"
#include "lanes-json.h"
#include "lanes-text.h"
#include "lanes-units.h"

#define RECIPE_VERSION 1
#define RECIPE_FOLDER "/io/github/agentlanes/Lanes/recipes/"
#define RECIPE_SUFFIX ".json"
#define DEFAULT_RELEASE "bookworm"

#define MAX_RECIPE_SIZE LANES_MB
#define MAX_FILES_SIZE (256 * LANES_MB)
#define MAX_ITEMS 2000
#define MAX_DESCRIPTION 200
#define MAX_SHOWN 80

typedef struct
{
  LanesRecipe *recipe;
  GFile *folder;
  guint64 room; /* for the contents of further files */
} Reader;

static void
recipe_file_free (gpointer data)
{
  LanesRecipeFile *file = data;

  g_free (file->path);
  g_bytes_unref (file->contents);
  g_free (file);
}

LanesRecipe *
lanes_recipe_new (void)
{
  LanesRecipe *self = g_new0 (LanesRecipe, 1);

  self->packages = g_ptr_array_new_with_free_func (g_free);
  self->environment = g_ptr_array_new_with_free_func (g_free);
  self->setup = g_ptr_array_new_with_free_func (g_free);
  self->files = g_ptr_array_new_with_free_func (recipe_file_free);
  return self;
}

void
lanes_recipe_free (LanesRecipe *self)
{
  g_free (self->description);
  g_free (self->from);
  g_free (self->debian);
  g_ptr_array_unref (self->packages);
  g_ptr_array_unref (self->environment);
  g_ptr_array_unref (self->setup);
  g_ptr_array_unref (self->files);
  g_free (self);
}

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text, G_REGEX_DOLLAR_ENDONLY, 0);
}

static gboolean
refuse_value (const char *value, const char *complaint, GError **error)
{
  g_autofree char *shown = lanes_text_line (value, MAX_SHOWN);

  /* Translators: a value, then what is wrong with it, such as "is not the name of a package" */
  return lanes_fail (error, LANES_ERROR_INVALID, _ ("“%s” %s."), shown, complaint);
}

static gboolean
append (GPtrArray *list, const char *item, GError **error)
{
  if (list->len >= MAX_ITEMS)
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("A list can have at most %d items."),
                       MAX_ITEMS);
  g_ptr_array_add (list, g_strdup (item));
  return TRUE;
}

gboolean
lanes_recipe_add_packages (LanesRecipe *self, const char *text, GError **error)
{
  g_auto (GStrv) names = g_strsplit_set (text, " ,\t\r\n", -1);

  for (gsize i = 0; names[i] != NULL; i++)
    {
      if (*names[i] == '\0')
        continue;
      if (!matches (
              "^[a-z0-9][a-z0-9+.-]{0,99}[a-z0-9+](:[a-z0-9]+)?([=/][A-Za-z0-9+.:~-]{1,100})?$",
              names[i]))
        return refuse_value (names[i], _ ("is not the name of a Debian package"), error);
      if (!append (self->packages, names[i], error))
        return FALSE;
    }
  return TRUE;
}

gboolean
lanes_recipe_add_command (LanesRecipe *self, const char *command, GError **error)
{
  g_autoptr (GString) text = g_string_new (command);

  g_string_replace (text, "\r\n", "\n", 0);
  return append (self->setup, text->str, error);
}

static GBytes *
load_file (GFile *file, guint64 limit, gboolean *executable, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GFileInfo) info = g_file_query_info (file, "standard::type,standard::size,unix::mode",
                                                  G_FILE_QUERY_INFO_NONE, NULL, &cause);
  g_autofree char *name = g_file_get_parse_name (file);
  g_autofree char *shown = lanes_text_line (name, 400);
  g_autofree char *size = lanes_size_format (limit);
  GBytes *contents = NULL;

  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    lanes_fail (error, LANES_ERROR_INVALID, _ ("The file %s does not exist."), shown);
  else if (info != NULL && g_file_info_get_file_type (info) != G_FILE_TYPE_REGULAR)
    lanes_fail (error, LANES_ERROR_INVALID, _ ("%s is not a file."), shown);
  else if (info != NULL && (guint64) g_file_info_get_size (info) > limit)
    lanes_fail (error, LANES_ERROR_INVALID, _ ("%s is larger than the %s that there is room for."),
                shown, size);
  else if (info == NULL || (contents = g_file_load_bytes (file, NULL, NULL, &cause)) == NULL)
    lanes_fail (error, LANES_ERROR_INVALID, "%s", cause->message);
  else if (executable != NULL)
    *executable = (g_file_info_get_attribute_uint32 (info, G_FILE_ATTRIBUTE_UNIX_MODE) & 0100) != 0;
  return contents;
}

static const char *
expect_text (JsonNode *node, GError **error)
{
  if (lanes_json_holds_string (node))
    return json_node_get_string (node);
  lanes_fail (error, LANES_ERROR_INVALID, _ ("Expected text in quotation marks."));
  return NULL;
}

/* One string stands for a list of one. */
static gboolean
read_list (Reader *reader,
           JsonNode *node,
           gboolean (*add) (LanesRecipe *, const char *, GError **),
           GError **error)
{
  JsonArray *array = JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;
  guint length = array != NULL ? json_array_get_length (array) : 1;

  for (guint i = 0; i < length; i++)
    {
      const char *text =
          expect_text (array != NULL ? json_array_get_element (array, i) : node, error);

      if (text == NULL || !add (reader->recipe, text, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
read_pairs (Reader *reader,
            JsonNode *node,
            gboolean (*add) (Reader *, const char *, const char *, GError **),
            GError **error)
{
  JsonObjectIter iter;
  const char *key;
  JsonNode *value;

  if (!JSON_NODE_HOLDS_OBJECT (node))
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("Expected names and values in braces."));
  if (json_object_get_size (json_node_get_object (node)) > MAX_ITEMS)
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("A list can have at most %d items."),
                       MAX_ITEMS);

  json_object_iter_init_ordered (&iter, json_node_get_object (node));
  while (json_object_iter_next_ordered (&iter, &key, &value))
    {
      const char *text = expect_text (value, error);

      if (text == NULL || !add (reader, key, text, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
add_variable (Reader *reader, const char *name, const char *value, GError **error)
{
  if (!matches ("^[A-Za-z_][A-Za-z0-9_]*$", name))
    return refuse_value (name, _ ("is not the name of a variable"), error);
  if (strpbrk (value, "\r\n") != NULL)
    return refuse_value (name, _ ("has a line break in its value"), error);
  g_ptr_array_add (reader->recipe->environment, g_strconcat (name, "=", value, NULL));
  return TRUE;
}

static gboolean
add_file (Reader *reader, const char *path, const char *source, GError **error)
{
  g_autoptr (GFile) file = g_file_resolve_relative_path (reader->folder, source);
  LanesRecipeFile entry = { 0 };

  if (!matches ("^/[^[:cntrl:]]*[^/[:cntrl:]]$", path))
    return refuse_value (path, _ ("is not the full path of a file in the image"), error);
  entry.contents = load_file (file, reader->room, &entry.executable, error);
  if (entry.contents == NULL)
    return FALSE;
  entry.path = g_strdup (path);
  reader->room -= g_bytes_get_size (entry.contents);
  g_ptr_array_add (reader->recipe->files, g_memdup2 (&entry, sizeof entry));
  return TRUE;
}

static gboolean
read_description (Reader *reader, JsonNode *node, GError **error)
{
  const char *text = expect_text (node, error);

  if (text == NULL)
    return FALSE;
  reader->recipe->description = lanes_text_line (text, MAX_DESCRIPTION);
  return TRUE;
}

static gboolean
read_from (Reader *reader, JsonNode *node, GError **error)
{
  reader->recipe->from = g_strdup (expect_text (node, error));
  return reader->recipe->from != NULL &&
         lanes_image_check_name (g_strstrip (reader->recipe->from), error);
}

static gboolean
read_debian (Reader *reader, JsonNode *node, GError **error)
{
  const char *text = expect_text (node, error);

  if (text == NULL)
    return FALSE;
  reader->recipe->debian = g_strdup (text);
  return matches ("^[a-z]{3,20}$", text) ||
         refuse_value (text, _ ("is not the code name of a Debian release"), error);
}

static gboolean
read_packages (Reader *reader, JsonNode *node, GError **error)
{
  return read_list (reader, node, lanes_recipe_add_packages, error);
}

static gboolean
read_setup (Reader *reader, JsonNode *node, GError **error)
{
  return read_list (reader, node, lanes_recipe_add_command, error);
}

static int
compare_texts (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static gboolean
read_environment (Reader *reader, JsonNode *node, GError **error)
{
  if (!read_pairs (reader, node, add_variable, error))
    return FALSE;

  /* Their order means nothing, so it must not change the fingerprint. */
  g_ptr_array_sort (reader->recipe->environment, compare_texts);
  return TRUE;
}

static gboolean
read_files (Reader *reader, JsonNode *node, GError **error)
{
  return read_pairs (reader, node, add_file, error);
}

static const struct
{
  const char *name;
  gboolean (*read) (Reader *reader, JsonNode *node, GError **error);
} keys[] = {
  { "description", read_description },
  { "from", read_from },
  { "debian", read_debian },
  { "packages", read_packages },
  { "files", read_files },
  { "environment", read_environment },
  { "setup", read_setup },
};

static gboolean
read_member (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  const char *names[G_N_ELEMENTS (keys) + 1] = { NULL };
  g_autofree char *shown = lanes_text_line (name, MAX_SHOWN);
  g_autofree char *known = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    {
      names[i] = keys[i].name;
      if (!g_str_equal (name, keys[i].name))
        continue;
      if (JSON_NODE_HOLDS_NULL (node) || keys[i].read (reader, node, error))
        return TRUE;
      g_prefix_error (error, "“%s”: ", name);
      return FALSE;
    }
  known = g_strjoinv (", ", (GStrv) names);
  return lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("A recipe has no key “%s”. Its keys are version, %s."), shown, known);
}

static gboolean
read_recipe (Reader *reader, GBytes *contents, GError **error)
{
  gsize size;
  const char *text = g_bytes_get_data (contents, &size);
  g_autoptr (JsonObject) object =
      lanes_json_parse_object (size > 0 ? text : "", (gssize) size, error);
  double version = lanes_json_get_double (object, "version", 0);
  JsonObjectIter iter;
  const char *name;
  JsonNode *node;

  if (object == NULL)
    return FALSE;
  if (version > RECIPE_VERSION)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("This recipe is for a newer version of Lanes."));
  if (version != RECIPE_VERSION)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("A recipe must have \"version\": %d, as a number."), RECIPE_VERSION);

  json_object_iter_init_ordered (&iter, object);
  while (json_object_iter_next_ordered (&iter, &name, &node))
    if (!g_str_equal (name, "version") && !read_member (reader, name, node, error))
      return FALSE;

  if (reader->recipe->from != NULL && reader->recipe->debian != NULL)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("A recipe has either “from” or “debian”, not both."));
  if (reader->recipe->debian == NULL)
    reader->recipe->debian = g_strdup (DEFAULT_RELEASE);
  return TRUE;
}

LanesRecipe *
lanes_recipe_load (GFile *file, GError **error)
{
  g_autoptr (GBytes) contents = load_file (file, MAX_RECIPE_SIZE, NULL, error);
  g_autofree char *basename = g_file_get_basename (file);
  g_autofree char *shown = lanes_text_line (basename, MAX_SHOWN);
  g_autoptr (LanesRecipe) self = lanes_recipe_new ();
  g_autoptr (GFile) folder = g_file_get_parent (file);
  Reader reader = { self, folder, MAX_FILES_SIZE };

  if (contents == NULL)
    return NULL;
  if (!read_recipe (&reader, contents, error))
    {
      g_prefix_error (error, "%s: ", shown);
      return NULL;
    }
  return g_steal_pointer (&self);
}

GStrv
lanes_recipe_list_built_in (void)
{
  g_auto (GStrv) files =
      g_resource_enumerate_children (lanes_image_get_resource (), RECIPE_FOLDER, 0, NULL);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (gsize i = 0; files[i] != NULL; i++)
    if (g_str_has_suffix (files[i], RECIPE_SUFFIX))
      {
        g_autofree char *name = g_strndup (files[i], strlen (files[i]) - strlen (RECIPE_SUFFIX));

        g_strv_builder_add (names, name);
      }
  return g_strv_builder_end (names);
}

GFile *
lanes_recipe_find_built_in (const char *name)
{
  g_auto (GStrv) names = lanes_recipe_list_built_in ();
  g_autofree char *uri = g_strconcat ("resource://" RECIPE_FOLDER, name, RECIPE_SUFFIX, NULL);

  return g_strv_contains ((const char *const *) names, name) ? g_file_new_for_uri (uri) : NULL;
}

static void
add_to_checksum (GChecksum *checksum, const char *label, const char *text)
{
  g_checksum_update (checksum, (const guchar *) label, -1);
  g_checksum_update (checksum, (const guchar *) text, (gssize) strlen (text) + 1);
}

char *
lanes_recipe_fingerprint (const LanesRecipe *self, const char *base)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);

  add_to_checksum (checksum, "base", base);
  for (guint i = 0; i < self->packages->len; i++)
    add_to_checksum (checksum, "package", self->packages->pdata[i]);
  for (guint i = 0; i < self->environment->len; i++)
    add_to_checksum (checksum, "variable", self->environment->pdata[i]);
  for (guint i = 0; i < self->setup->len; i++)
    add_to_checksum (checksum, "command", self->setup->pdata[i]);
  for (guint i = 0; i < self->files->len; i++)
    {
      const LanesRecipeFile *file = self->files->pdata[i];
      g_autofree char *contents = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, file->contents);

      add_to_checksum (checksum, file->executable ? "program" : "file", file->path);
      add_to_checksum (checksum, "contents", contents);
    }
  return g_strdup (g_checksum_get_string (checksum));
}
