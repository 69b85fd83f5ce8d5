#include "config.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "lanes-error.h"
#include "lanes-gate-resources.h"
#include "lanes-paths.h"
#include "lanes-policy-file.h"
#include "lanes-policy-format.h"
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

/* The path of a policy's file. @folder is where the policy that extends it is, or NULL. */
static char *
locate (const char *name, const char *folder, GError **error)
{
  g_autofree char *shown = lanes_text_line (name, 80);
  g_autofree char *policies = lanes_path (LANES_FOLDER_CONFIG, "policies");
  g_auto (GStrv) names = NULL;
  g_autofree char *list = NULL;

  if (g_path_is_absolute (name) ||
      (folder != NULL && (strchr (name, '/') || g_str_has_suffix (name, ".json"))))
    return g_canonicalize_filename (name, folder);

  names = lanes_policy_list_names ();
  if (g_strv_contains ((const char *const *) names, name))
    return g_strdup_printf ("%s/%s.json", policies, name);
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

/* Applies what @name extends, and then @name. @child is the document that extends it, or NULL. */
static gboolean
apply (LanesPolicy *policy,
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
  else if ((path = locate (name, child_folder, error)) != NULL)
    bytes = read_file (path, error);
  if (bytes == NULL)
    return child != NULL && lanes_document_blame (child, "extends", error);

  document = lanes_document_new (path ?: name, bytes, error);
  if (document == NULL || !lanes_policy_format_read_head (document, &parent, error))
    return FALSE;
  folder = path ? g_path_get_dirname (path) : NULL;
  if (!g_str_equal (name, LANES_DEFAULT_POLICY) &&
      !apply (policy, parent, document, folder, depth + 1, error))
    return FALSE;
  return lanes_policy_format_apply (document, policy, error);
}

LanesPolicy *
lanes_policy_load (const char *name, GError **error)
{
  g_autoptr (LanesPolicy) policy = lanes_policy_new ();
  g_autofree char *base = g_path_get_basename (name);

  policy->name = lanes_text_line (base, 80);
  return apply (policy, name, NULL, NULL, 0, error) ? g_steal_pointer (&policy) : NULL;
}
