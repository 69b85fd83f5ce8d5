#include "lanes-error.h"
#include "lanes-options.h"
#include "lanes-test.h"
#include "lanes-units.h"

static void
test_sizes_as_typed (void)
{
  static const struct
  {
    const char *text;
    guint64 bytes;
  } cases[] = {
    { "512M", 512 * LANES_MB },
    { " 1.5 gb ", 1536 * LANES_MB },
    { "2GiB", 2 * LANES_GB },
    { "4096", 4096 },
    { "" },
    { "G" },
    { "-1G" },
    { "1,5G" },
    { "1e3" },
    { "0x10" },
    { "1.2.3G" },
    { "0" },
    { "inf" },
    { "99999999T" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      guint64 bytes = 0;

      g_assert_cmpint (lanes_size_parse (cases[i].text, &bytes, NULL), ==, cases[i].bytes != 0);
      g_assert_cmpuint (bytes, ==, cases[i].bytes);
    }
}

static void
test_survive_the_bus (void)
{
  static const char *const given[][2] = {
    { "name", "a-1" },  { "tier", "MicroVM" },   { "allow", "a.test" },   { "allow", "b.test" },
    { "memory", "1G" }, { "size", "1920X1080" }, { "ask-timeout", "2m" }, { "policy", "p.json" },
  };
  g_autoptr (LanesOptions) sent = lanes_options_new ();
  g_autoptr (LanesOptions) received = NULL;
  g_autoptr (GVariant) variant = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (given); i++)
    g_assert_true (lanes_options_set (sent, given[i][0], given[i][1], NULL));
  variant = g_variant_ref_sink (lanes_options_to_variant (sent));
  received = lanes_options_new_from_variant (variant, NULL);

  g_assert_cmpstr (received->name, ==, "a-1");
  g_assert_cmpint (received->tier, ==, LANES_TIER_MICROVM);
  g_assert_cmpstrv (received->allow, ((const char *[]){ "a.test", "b.test", NULL }));
  g_assert_cmpuint (received->memory, ==, LANES_GB);
  g_assert_cmpuint (received->height, ==, 1080);
  g_assert_cmpuint (received->ask_timeout, ==, 120);
  g_assert_true (g_path_is_absolute (received->policy));
}

static void
test_bad_value_names_its_flag (void)
{
  static const char *const given[][2] = {
    { "name", "../up" }, { "name", "-rf" }, { "tier", "jail" }, { "memory", "512" },
    { "size", "10x10" }, { "size", "800" }, { "cpus", "0" },    { "image", "" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (given); i++)
    {
      g_autoptr (LanesOptions) options = lanes_options_new ();
      g_autoptr (GError) error = NULL;

      g_assert_false (lanes_options_set (options, given[i][0], given[i][1], &error));
      g_assert_error (error, LANES_ERROR, LANES_ERROR_INVALID);
      g_assert_true (g_str_has_prefix (error->message + 2, given[i][0]));
    }
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/base/units/sizes-as-typed", test_sizes_as_typed);
  lanes_test_add ("/base/options/survive-the-bus", test_survive_the_bus);
  lanes_test_add ("/base/options/bad-value-names-its-flag", test_bad_value_names_its_flag);
  return lanes_test_run ();
}
