#include "config.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <sys/stat.h>

#include "lanes-error.h"
#include "lanes-gate-resources.h"
#include "lanes-paths.h"
#include "lanes-policy-file.h"
#include "lanes-policy-format.h"
#include "lanes-replace.h"
#include "lanes-text.h"
#include "lanes-units.h"

#define MAX_SIZE (4 * LANES_MB)
#define MAX_CHAIN 8

static const char *const built_in[] = {
  LANES_DEFAULT_POLICY, "locked", "read-web", "code", "offline", NULL
};

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

GStrv
lanes_policy_list_names (void)
{
  g_autofree char *folder = lanes_path (LANES_FOLDER_CONFIG, "policies");
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GPtrArray *names = g_ptr_array_new ();
  const char *file;

  while (dir != NULL && (file = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *name =
          g_str_has_suffix (file, ".json") ? g_strndup (file, strlen (file) - 5) : NULL;

      if (name != NULL && lanes_name_is_valid (name) && !g_strv_contains (built_in, name))
        g_ptr_array_add (names, g_steal_pointer (&name));
    }
  g_ptr_array_sort (names, compare_names);
  for (int i = 0; built_in[i] != NULL; i++)
    g_ptr_array_insert (names, i, g_strdup (built_in[i]));
  g_ptr_array_add (names, NULL);
  return (GStrv) g_ptr_array_free (names, FALSE);
}

static char *
build_path (const char *name)
{
  g_autofree char *policies = lanes_path (LANES_FOLDER_CONFIG, "policies");

  return g_strdup_printf ("%s/%s.json", policies, name);
}

/* The path of a policy's file. @folder is where the policy that extends it is, or NULL. */
static char *
locate (const char *name, const char *folder, GError **error)
{
  g_autofree char *shown = lanes_text_line (name, 80);
  g_auto (GStrv) names = NULL;
  g_autofree char *list = NULL;

  if (g_path_is_absolute (name) ||
      (folder != NULL && (strchr (name, '/') || g_str_has_suffix (name, ".json"))))
    return g_canonicalize_filename (name, folder);

  names = lanes_policy_list_names ();
  if (g_strv_contains ((const char *const *) names, name))
    return build_path (name);
  list = g_strjoinv (", ", names);
  lanes_fail (error, LANES_ERROR_INVALID,
              _ ("There is no policy called “%s”. Use one of %s, or the path of a .json file."),
              shown, list);
  return NULL;
}

static GBytes *
read_file (const char *path, GError **error)
{
  const char *problem = NULL;
  g_autofree char *shown = lanes_text_line (path, 300);
  struct stat info;
  char *text;
  gsize length;

  if (stat (path, &info) != 0 || access (path, R_OK) != 0)
    problem = g_strerror (errno);
  else if (!S_ISREG (info.st_mode))
    problem = _ ("It is not a regular file");
  else if ((guint64) info.st_size > MAX_SIZE)
    problem = _ ("It is larger than 4 MB");
  if (problem != NULL)
    {
      lanes_fail (error, LANES_ERROR_INVALID, _ ("Cannot read the policy %s: %s."), shown, problem);
      return NULL;
    }
  return g_file_get_contents (path, &text, &length, error) ? g_bytes_new_take (text, length) : NULL;
}

static GBytes *
read_built_in (const char *name)
{
  g_autofree char *path = g_strdup_printf ("/io/github/agentlanes/Lanes/policies/%s.json", name);

  return g_resource_lookup_data (lanes_gate_get_resource (), path, 0, NULL);
}

/* Text that stands in for one of the person's files. */
typedef struct
{
  const char *name;
  const char *text;
} Draft;

static GBytes *
read_draft_or_file (const Draft *draft,
                    const char *name,
                    const char *folder,
                    char **path,
                    GError **error)
{
  if (draft != NULL && g_str_equal (name, draft->name))
    {
      *path = build_path (name);
      return g_bytes_new (draft->text, strlen (draft->text));
    }
  *path = locate (name, folder, error);
  return *path != NULL ? read_file (*path, error) : NULL;
}

/* Applies what @name extends, and then @name. @child is the document that extends it, or NULL. */
static gboolean
apply (LanesPolicy *policy,
       const Draft *draft,
       const char *name,
       LanesDocument *child,
       const char *child_folder,
       guint depth,
       GError **error)
{
  g_autoptr (LanesDocument) document = NULL;
  g_autoptr (GBytes) bytes = NULL;
  g_autofree char *folder = NULL;
  g_autofree char *path = NULL;
  const char *parent;

  if (depth > MAX_CHAIN)
    lanes_fail (error, LANES_ERROR_INVALID,
                _ ("Policies extend each other in a circle, or more than %d deep."), MAX_CHAIN);
  else if (g_strv_contains (built_in, name))
    bytes = read_built_in (name);
  else
    bytes = read_draft_or_file (draft, name, child_folder, &path, error);
  if (bytes == NULL)
    return child != NULL && lanes_document_blame (child, "extends", error);

  document = lanes_document_new (path ?: name, bytes, error);
  if (document == NULL || !lanes_policy_format_read_head (document, &parent, error))
    return FALSE;
  folder = path ? g_path_get_dirname (path) : NULL;
  if (!g_str_equal (name, LANES_DEFAULT_POLICY) &&
      !apply (policy, draft, parent, document, folder, depth + 1, error))
    return FALSE;
  return lanes_policy_format_apply (document, policy, error);
}

static LanesPolicy *
load (const char *name, const Draft *draft, GError **error)
{
  g_autoptr (LanesPolicy) policy = lanes_policy_new ();
  g_autofree char *base = g_path_get_basename (name);

  policy->name = lanes_text_line (base, 80);
  return apply (policy, draft, name, NULL, NULL, 0, error) ? g_steal_pointer (&policy) : NULL;
}

LanesPolicy *
lanes_policy_load (const char *name, GError **error)
{
  return load (name, NULL, error);
}

static gboolean
check_name (const char *name, GError **error)
{
  return lanes_name_is_valid (name) ||
         lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("A policy’s name is 1 to 40 letters, digits, “-”, “_” and “.”, and begins "
                        "with a letter or a digit."));
}

static gboolean
check_own_name (const char *name, GError **error)
{
  if (g_strv_contains (built_in, name))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("“%s” is built in, and cannot be changed. Choose another name."), name);
  return check_name (name, error);
}

LanesPolicy *
lanes_policy_load_draft (const char *name, const char *text, GError **error)
{
  if (strlen (text) > MAX_SIZE)
    {
      lanes_fail (error, LANES_ERROR_INVALID, _ ("A policy can be at most 4 MB. Shorten it."));
      return NULL;
    }
  return check_own_name (name, error) ? load (name, &(Draft){ name, text }, error) : NULL;
}

char *
lanes_policy_read_text (const char *name, char **path, GError **error)
{
  g_autoptr (GBytes) bytes = NULL;
  const char *text;
  gsize size;

  if (g_strv_contains (built_in, name))
    bytes = read_built_in (name);
  else if (check_name (name, error))
    bytes = read_draft_or_file (NULL, name, NULL, path, error);
  if (bytes == NULL)
    return NULL;

  text = g_bytes_get_data (bytes, &size) ?: "";
  if (g_utf8_validate_len (text, size, NULL))
    return g_strndup (text, size);
  lanes_fail (error, LANES_ERROR_INVALID, _ ("%s is not UTF-8 text. Convert it in a text editor."),
              *path);
  return NULL;
}

gboolean
lanes_policy_write_text (const char *name, const char *old_text, const char *text, GError **error)
{
  g_autofree char *path = build_path (name);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (GBytes) expected = g_bytes_new (old_text, strlen (old_text));
  g_autoptr (GBytes) found = NULL;
  g_autoptr (LanesPolicy) policy = NULL;

  if ((policy = lanes_policy_load_draft (name, text, error)) == NULL)
    return FALSE;
  if (g_file_test (path, G_FILE_TEST_EXISTS) && (found = read_file (path, error)) == NULL)
    return FALSE;
  if (found != NULL && !g_bytes_equal (found, expected))
    return lanes_fail (
        error, LANES_ERROR_FAILED,
        *old_text == '\0'
            ? _ ("There is already a policy called “%s”. Choose another name.")
            : _ ("Another program has changed “%s” meanwhile. Save your text under another name."),
        name);
  if (g_mkdir_with_parents (folder, 0700) != 0)
    return lanes_fail_errno (error, _ ("Could not create %s"), folder);

  return lanes_replace_file (path, text, 0666, error);
}

char *
lanes_policy_remove (const char *name, GError **error)
{
  g_autofree char *path = build_path (name);
  g_autofree char *kept_as =
      g_strdup_printf ("%s.removed-%" G_GINT64_FORMAT, path, g_get_real_time () / 1000);

  if (!check_own_name (name, error))
    return NULL;
  if (rename (path, kept_as) == 0)
    return g_steal_pointer (&kept_as);
  lanes_fail_errno (error, _ ("Could not remove %s"), path);
  return NULL;
}
