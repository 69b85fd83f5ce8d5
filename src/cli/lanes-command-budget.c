/* front, memory, pool and disk. */
#include "config.h"

#include <glib/gi18n.h>

#include "lanes-commands.h"
#include "lanes-output.h"
#include "lanes-units.h"

static LANES_SUSPENDS LanesBusClaim *
dup_claim (LanesInvocation *invocation, GError **error)
{
  return lanes_invocation_dup_interface (invocation, "Claim", error);
}

gboolean
lanes_command_front (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesBusClaim) claim = NULL;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error) ||
      (claim = dup_claim (invocation, error)) == NULL)
    return FALSE;
  lanes_bus_claim_call_move_to_front (claim, invocation->cancellable, LANES_AWAIT);
  return lanes_bus_claim_call_move_to_front_finish (claim, lanes_await (), error);
}

gboolean
lanes_command_memory (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesBusClaim) claim = NULL;
  guint64 bytes;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error) ||
      !lanes_size_parse (invocation->args[1], &bytes, error) ||
      (claim = dup_claim (invocation, error)) == NULL)
    return FALSE;
  lanes_bus_claim_call_give_memory (claim, bytes, invocation->cancellable, LANES_AWAIT);
  return lanes_bus_claim_call_give_memory_finish (claim, lanes_await (), error);
}

static void
print_stock (GVariant *stock, LanesTable *table)
{
  g_autoptr (JsonObject) object = json_object_new ();
  const char *image, *tier, *kind, *problem;
  g_autofree char *count = NULL;
  guint wanted, ready;

  g_variant_get (stock, "(&s&s&suu&s)", &image, &tier, &kind, &wanted, &ready, &problem);
  if (table != NULL)
    {
      count = g_strdup_printf (_ ("%u of %u"), ready, wanted);
      lanes_table_add (table, image, tier, kind, count, problem, NULL);
      return;
    }
  lanes_json_set_text (object, "image", image);
  lanes_json_set_text (object, "tier", tier);
  lanes_json_set_text (object, "kind", kind);
  json_object_set_int_member (object, "wanted", wanted);
  json_object_set_int_member (object, "ready", ready);
  lanes_json_set_text (object, "problem", *problem != '\0' ? problem : NULL);
  lanes_print_json (object);
}

static void
print_stocks (GVariant *stocks, gboolean json)
{
  g_autoptr (LanesTable) table = lanes_table_new ();

  if (!json && g_variant_n_children (stocks) == 0)
    lanes_print_note (_ ("No lanes are kept warm. “lanes pool 2” keeps two."));
  else if (!json)
    lanes_table_add (table, _ ("IMAGE"), _ ("TIER"), _ ("KIND"), _ ("READY"), "", NULL);

  for (gsize i = 0; i < g_variant_n_children (stocks); i++)
    {
      g_autoptr (GVariant) stock = g_variant_get_child_value (stocks, i);

      print_stock (stock, json ? NULL : table);
    }
  lanes_table_print (table);
}

static gboolean
parse_count (LanesInvocation *invocation, gboolean has_options, guint64 *count, GError **error)
{
  if (invocation->n_args == 0)
    return !has_options ||
           lanes_invocation_refuse (invocation, _ ("Say how many such lanes to keep warm."), error);
  return g_ascii_string_to_unsigned (invocation->args[0], 10, 0, G_MAXUINT, count, NULL) ||
         lanes_invocation_refuse (invocation, _ ("The count must be a whole number."), error);
}

gboolean
lanes_command_pool (LanesInvocation *invocation, GError **error)
{
  g_autofree char *image = NULL;
  g_autofree char *tier = NULL;
  g_autofree char *kind = NULL;
  const GOptionEntry entries[] = {
    { "image", 0, 0, G_OPTION_ARG_STRING, &image, N_ ("The image, if not the default one"),
      N_ ("NAME") },
    { "tier", 0, 0, G_OPTION_ARG_STRING, &tier, N_ ("The tier, if not container"), N_ ("TIER") },
    { "kind", 0, 0, G_OPTION_ARG_STRING, &kind, N_ ("The kind, if not desktop"), N_ ("KIND") },
    G_OPTION_ENTRY_NULL,
  };
  LanesBusPool *pool;
  guint64 count = 0;

  if (!lanes_invocation_parse (invocation, entries, NULL, error) ||
      !parse_count (invocation, image != NULL || tier != NULL || kind != NULL, &count, error) ||
      !lanes_invocation_connect (invocation, error) ||
      (pool = lanes_client_check_interface (
           lanes_bus_object_peek_pool (lanes_client_get_root (invocation->client)), error)) == NULL)
    return FALSE;

  if (invocation->n_args > 0)
    {
      lanes_bus_pool_call_set (pool, image != NULL ? image : "", tier != NULL ? tier : "container",
                               kind != NULL ? kind : "desktop", count, invocation->cancellable,
                               LANES_AWAIT);
      if (!lanes_bus_pool_call_set_finish (pool, lanes_await (), error))
        return FALSE;
    }
  print_stocks (lanes_bus_pool_get_stocks (pool), invocation->json);
  return TRUE;
}

static void
print_use_json (const char *type, const char *name, guint64 bytes)
{
  g_autoptr (JsonObject) object = json_object_new ();

  lanes_json_set_text (object, "type", type);
  lanes_json_set_text (object, "name", *name != '\0' ? name : NULL);
  json_object_set_int_member (object, "bytes", (gint64) bytes);
  lanes_print_json (object);
}

static void
add_use_row (LanesTable *table, const char *type, const char *name, guint64 bytes)
{
  g_autofree char *size = lanes_size_format (bytes);

  lanes_table_add (table, type, name, size, NULL);
}

static LANES_SUSPENDS gboolean
show_disk (LanesInvocation *invocation, LanesBusDisk *disk, GError **error)
{
  g_autoptr (LanesTable) table = lanes_table_new ();
  g_autoptr (GVariant) uses = NULL;
  const char *type, *name;
  guint64 bytes, total = 0;
  GVariantIter iter;

  lanes_bus_disk_call_measure (disk, invocation->cancellable, LANES_AWAIT);
  if (!lanes_bus_disk_call_measure_finish (disk, &uses, lanes_await (), error))
    return FALSE;

  lanes_table_add (table, _ ("TYPE"), _ ("NAME"), _ ("SIZE"), NULL);
  for (g_variant_iter_init (&iter, uses);
       g_variant_iter_next (&iter, "(&s&st)", &type, &name, &bytes); total += bytes)
    if (invocation->json)
      print_use_json (type, name, bytes);
    else
      add_use_row (table, type, name, bytes);
  add_use_row (table, _ ("Total"), "", total);
  if (!invocation->json)
    lanes_table_print (table);
  return TRUE;
}

static LANES_SUSPENDS gboolean
clean_disk (LanesInvocation *invocation, LanesBusDisk *disk, GError **error)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autofree char *size = NULL;
  guint64 freed;

  lanes_bus_disk_call_clean (disk, invocation->cancellable, LANES_AWAIT);
  if (!lanes_bus_disk_call_clean_finish (disk, &freed, lanes_await (), error))
    return FALSE;

  size = lanes_size_format (freed);
  json_object_set_int_member (object, "freed_bytes", (gint64) freed);
  if (invocation->json)
    lanes_print_json (object);
  else
    lanes_print (_ ("Freed %s."), size);
  return TRUE;
}

gboolean
lanes_command_disk (LanesInvocation *invocation, GError **error)
{
  gboolean clean = FALSE;
  const GOptionEntry entries[] = {
    { "clean", 0, 0, G_OPTION_ARG_NONE, &clean,
      N_ ("Remove snapshots, and old images that nothing uses") },
    G_OPTION_ENTRY_NULL,
  };
  LanesBusDisk *disk;

  if (!lanes_invocation_parse (invocation, entries, NULL, error) ||
      !lanes_invocation_connect (invocation, error) ||
      (disk = lanes_client_check_interface (
           lanes_bus_object_peek_disk (lanes_client_get_root (invocation->client)), error)) == NULL)
    return FALSE;
  return clean ? clean_disk (invocation, disk, error) : show_disk (invocation, disk, error);
}
