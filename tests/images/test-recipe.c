#include <glib/gstdio.h>

#include "lanes-error.h"
#include "lanes-recipe.h"
#include "lanes-test.h"

static LanesRecipe *
load (const char *text, GError **error)
{
  g_autofree char *path = lanes_test_write_file ("mine.json", text);
  g_autoptr (GFile) file = g_file_new_for_path (path);

  return lanes_recipe_load (file, error);
}

static char *
fingerprint (const char *text, const char *base)
{
  g_autoptr (LanesRecipe) recipe = load (text, NULL);

  return lanes_recipe_fingerprint (recipe, base);
}

static void
test_reads_every_key (void)
{
  g_autofree char *script = lanes_test_write_file ("files/tool", "#!/bin/sh\n");
  g_autoptr (LanesRecipe) recipe = NULL;
  g_autoptr (GError) error = NULL;
  const LanesRecipeFile *file;

  g_chmod (script, 0755);
  recipe = load ("{\"version\": 1, \"description\": \"Größe\", \"from\": \"desktop\","
                 " \"packages\": [\"g++\", \"libc6:i386\", \"jq=1.6-2.1\"],"
                 " \"files\": {\"/usr/local/bin/tool\": \"files/tool\"},"
                 " \"environment\": {\"A\": \"b c\"}, \"setup\": [\"one\", \"two\"]}",
                 &error);
  g_assert_no_error (error);
  g_assert_cmpstr (recipe->description, ==, "Größe");
  g_assert_cmpstr (recipe->from, ==, "desktop");
  g_assert_cmpuint (recipe->packages->len, ==, 3);
  g_assert_cmpstr (recipe->environment->pdata[0], ==, "A=b c");
  g_assert_cmpstr (recipe->setup->pdata[1], ==, "two");

  file = recipe->files->pdata[0];
  g_assert_cmpstr (file->path, ==, "/usr/local/bin/tool");
  g_assert_true (file->executable);
  g_assert_cmpuint (g_bytes_get_size (file->contents), ==, strlen ("#!/bin/sh\n"));
}

static void
test_spellings_mean_the_same (void)
{
  static const char *const spellings[] = {
    "{\"version\": 1, \"packages\": \"jq, tree\", \"setup\": \"a\\r\\nb\"}",
    "{\"setup\": [\"a\\nb\"], \"packages\": [\" jq tree \", \"\"], \"version\": 1.0, \"from\": "
    "null}",
    "\xef\xbb\xbf{\r\n\t\"version\": 1,\r\n\t\"packages\": [\"jq\", \"tree\"],\r\n\t\"setup\": "
    "[\"a\\nb\"]\r\n}\r\n",
  };
  g_autofree char *plain = fingerprint (
      "{\"version\": 1, \"packages\": [\"jq\", \"tree\"], \"setup\": [\"a\\nb\"]}", "base");

  for (gsize i = 0; i < G_N_ELEMENTS (spellings); i++)
    {
      g_autofree char *other = fingerprint (spellings[i], "base");

      g_assert_cmpstr (other, ==, plain);
    }
}

static void
test_fingerprint_follows_what_is_built (void)
{
  const char *text = "{\"version\": 1, \"files\": {\"/a\": \"a\"}}";
  g_autofree char *path = lanes_test_write_file ("a", "one");
  g_autofree char *first = fingerprint (text, "base");
  g_autofree char *rebased = fingerprint (text, "other");
  g_autofree char *rewritten = lanes_test_write_file ("a", "two");
  g_autofree char *edited = fingerprint (text, "base");

  g_assert_cmpstr (first, !=, rebased);
  g_assert_cmpstr (first, !=, edited);
}

static void
test_mistakes_are_named (void)
{
  static const struct
  {
    const char *text;
    const char *message;
  } mistakes[] = {
    { "", "mine.json: *" },
    { "{\"version\": 1,\n\"packages\": [jq]}", "mine.json: *2*" },
    { "{}", "*\"version\": 1*" },
    { "{\"version\": 2, \"layers\": []}", "*newer version*" },
    { "{\"version\": 1, \"package\": []}", "*no key “package”*packages*" },
    { "{\"version\": 1, \"packages\": [\"-oDPkg::Pre-Invoke=x\"]}",
      "*“packages”*not the name of a Debian package*" },
    { "{\"version\": 1, \"packages\": [\"jq;reboot\"]}", "*“jq;reboot”*" },
    { "{\"version\": 1, \"packages\": [\"chromium-\"]}", "*“chromium-”*" },
    { "{\"version\": 1, \"setup\": [3]}", "*“setup”*text*" },
    { "{\"version\": 1, \"from\": \"../x\"}", "*cannot be the name of an image*" },
    { "{\"version\": 1, \"from\": \"desktop\", \"debian\": \"trixie\"}", "*not both*" },
    { "{\"version\": 1, \"debian\": \"12\"}", "*code name*" },
    { "{\"version\": 1, \"environment\": {\"A B\": \"\"}}", "*name of a variable*" },
    { "{\"version\": 1, \"environment\": {\"A\": \"b\\nC=d\"}}", "*line break*" },
    { "{\"version\": 1, \"files\": {\"etc/a\": \"mine.json\"}}", "*full path*" },
    { "{\"version\": 1, \"files\": {\"/a\": \"absent\"}}", "*absent does not exist*" },
    { "{\"version\": 1, \"files\": {\"/a\": \"/dev/zero\"}}", "*is not a file*" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (mistakes); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (load (mistakes[i].text, &error));
      g_assert_error (error, LANES_ERROR, LANES_ERROR_INVALID);
      if (!g_pattern_match_simple (mistakes[i].message, error->message))
        g_test_fail_printf ("%s gave: %s", mistakes[i].text, error->message);
    }
}

static void
test_built_in_ones_load (void)
{
  g_auto (GStrv) names = lanes_recipe_list_built_in ();

  g_assert_true (g_strv_contains ((const char *const *) names, "desktop"));
  g_assert_true (g_strv_contains ((const char *const *) names, "workbench"));
  g_assert_null (lanes_recipe_find_built_in ("vm/display"));
  for (gsize i = 0; names[i] != NULL; i++)
    {
      g_autoptr (GFile) file = lanes_recipe_find_built_in (names[i]);
      g_autoptr (GError) error = NULL;
      g_autoptr (LanesRecipe) recipe = lanes_recipe_load (file, &error);

      g_assert_no_error (error);
      g_assert_cmpuint (recipe->packages->len, >, 0);
    }
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/images/recipe/reads-every-key", test_reads_every_key);
  lanes_test_add ("/images/recipe/spellings-mean-the-same", test_spellings_mean_the_same);
  lanes_test_add ("/images/recipe/fingerprint-follows-what-is-built",
                  test_fingerprint_follows_what_is_built);
  lanes_test_add ("/images/recipe/mistakes-are-named", test_mistakes_are_named);
  lanes_test_add ("/images/recipe/built-in-ones-load", test_built_in_ones_load);
  return lanes_test_run ();
}
