/* Gives each target its seeds, and then a few seeded mutations of them. */
#include "targets.h"

#define N_MUTATIONS 1000

static GBytes *
mutate (GPtrArray *seeds, GRand *random)
{
  GBytes *seed = seeds->pdata[g_rand_int_range (random, 0, (int) seeds->len)];
  GString *text =
      g_string_new_len (g_bytes_get_data (seed, NULL), (gssize) g_bytes_get_size (seed));

  for (int edits = g_rand_int_range (random, 1, 4); edits > 0 && text->len > 0; edits--)
    {
      gsize size;
      const char *other =
          g_bytes_get_data (seeds->pdata[g_rand_int_range (random, 0, (int) seeds->len)], &size);
      int at = g_rand_int_range (random, 0, (int) text->len);
      int from = g_rand_int_range (random, 0, (int) size);
      int span = g_rand_int_range (random, 1, 12);

      switch (g_rand_int_range (random, 0, 3))
        {
        case 0:
          text->str[at] = (char) g_rand_int (random);
          break;
        case 1:
          g_string_erase (text, at, MIN (span, (int) text->len - at));
          break;
        default:
          g_string_insert_len (text, at, other + from, MIN (span, (int) size - from));
        }
    }
  return g_string_free_to_bytes (text);
}

static void
test_target (gconstpointer data)
{
  const FuzzTarget *target = data;
  g_autoptr (GPtrArray) seeds = fuzz_read_seeds (target);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint i = 0; i < seeds->len; i++)
    target->run (seeds->pdata[i]);
  for (guint i = 0; i < N_MUTATIONS; i++)
    {
      g_autoptr (GBytes) input = mutate (seeds, random);

      target->run (input);
    }
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  for (const FuzzTarget *target = fuzz_targets; target->name != NULL; target++)
    {
      g_autofree char *path = g_strdup_printf ("/fuzz/%s/keeps-its-properties", target->name);

      lanes_test_add_data (path, target, test_target);
    }
  return lanes_test_run ();
}
