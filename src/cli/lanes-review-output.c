#include "config.h"

#include "lanes-review-output.h"

#include <glib/gi18n.h>

const char *
lanes_review_get_text (GVariant *change, const char *name)
{
  const char *text = "";

  g_variant_lookup (change, name, "&s", &text);
  return text;
}

gboolean
lanes_review_is_conflict (GVariant *change)
{
  gboolean conflict = FALSE;

  g_variant_lookup (change, "conflict", "b", &conflict);
  return conflict;
}

static void
print_json (GVariant *change)
{
  g_autoptr (JsonNode) node = json_gvariant_serialize (change);

  json_object_remove_member (json_node_get_object (node), "token");
  lanes_print_json (json_node_get_object (node));
}

static void
print_patch (GVariant *change)
{
  const char *kind = lanes_review_get_text (change, "change");
  const char *path = lanes_review_get_text (change, "path");
  const char *patch = lanes_review_get_text (change, "patch");

  if (*patch == '\0')
    return;

  lanes_print ("--- %s%s", g_str_equal (kind, "added") ? "/dev/null" : "a/",
               g_str_equal (kind, "added") ? "" : path);
  lanes_print ("+++ %s%s", g_str_equal (kind, "deleted") ? "/dev/null" : "b/",
               g_str_equal (kind, "deleted") ? "" : path);
  lanes_print_block (patch);
}

static void
add_note (GString *notes, const char *note)
{
  g_string_append_printf (notes, "%s%s", notes->len > 0 ? "; " : "", note);
}

static void
add_row (LanesTable *table, GVariant *change)
{
  const char *runs = lanes_review_get_text (change, "runs_on_host");
  const char *target = lanes_review_get_text (change, "target");
  g_autoptr (GString) notes = g_string_new (lanes_review_get_text (change, "skipped"));
  g_autofree char *warning = g_strdup_printf (_ ("CAN RUN HERE: %s"), runs);
  g_autofree char *path =
      g_strconcat (lanes_review_get_text (change, "path"),
                   g_str_equal (lanes_review_get_text (change, "kind"), "folder") ? "/" : "",
                   *target != '\0' ? " → " : "", target, NULL);

  if (*runs != '\0')
    add_note (notes, warning);
  if (lanes_review_is_conflict (change))
    add_note (notes, _ ("CHANGED HERE TOO"));
  lanes_table_add (table, lanes_review_get_text (change, "change"), path, notes->str, NULL);
}

/* What needs a look comes last, where a long list cannot scroll it away. */
static void
print_table (GVariant *changes)
{
  g_autoptr (LanesTable) table = lanes_table_new ();

  for (int rank = 0; rank < 3; rank++)
    for (gsize i = 0; i < g_variant_n_children (changes); i++)
      {
        g_autoptr (GVariant) change = g_variant_get_child_value (changes, i);
        gboolean is_flagged = *lanes_review_get_text (change, "runs_on_host") != '\0' ||
                              lanes_review_is_conflict (change);

        if (rank ==
            (is_flagged ? 2 : !g_str_equal (lanes_review_get_text (change, "change"), "added")))
          add_row (table, change);
      }

  lanes_table_print (table);
}

void
lanes_review_print (GVariant *changes, const char *lane_path, const char *host_path, gboolean json)
{
  guint count = g_variant_n_children (changes);

  for (guint i = 0; i < count; i++)
    {
      g_autoptr (GVariant) change = g_variant_get_child_value (changes, i);

      (json ? print_json : print_patch) (change);
    }

  if (json)
    return;

  lanes_print (ngettext ("%s → %s: %u change", "%s → %s: %u changes", count), lane_path, host_path,
               count);
  print_table (changes);
}
