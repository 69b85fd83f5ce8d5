#include "lanes-output.h"
#include "lanes-test.h"

static void
test_columns_line_up_for_wide_characters (void)
{
  g_autoptr (LanesTable) table = lanes_table_new ();
  g_autofree char *text = NULL;

  lanes_table_add (table, "東京", "a", "", NULL);
  lanes_table_add (table, "e\xcc\x81", "", "b", NULL);
  text = lanes_table_format (table);
  g_assert_cmpstr (text, ==, "東京  a\ne\xcc\x81        b");
}

static void
test_a_cell_cannot_leave_its_row (void)
{
  g_autoptr (LanesTable) table = lanes_table_new ();
  g_autofree char *text = NULL;

  lanes_table_add (table, "a\nb\rc\033[2Jd\xff", NULL);
  text = lanes_table_format (table);
  g_assert_cmpstr (text, ==, "a b�c�[2Jd�");
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/cli/table/columns-line-up-for-wide-characters",
                  test_columns_line_up_for_wide_characters);
  lanes_test_add ("/cli/table/a-cell-cannot-leave-its-row", test_a_cell_cannot_leave_its_row);
  return lanes_test_run ();
}
