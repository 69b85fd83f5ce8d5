#include "config.h"

#include "lanes-default-image.h"

static LanesBusImages *
get_images (LanesClient *client)
{
  return lanes_bus_object_peek_images (lanes_client_get_root (client));
}

LANES_SUSPENDS gboolean
lanes_default_image_is_missing (LanesClient *client, LanesTier tier)
{
  const char *wanted = tier == LANES_TIER_VM ? "desktop-vm" : "desktop";
  g_autoptr (GVariant) images = NULL;

  lanes_bus_images_call_list (get_images (client), NULL, LANES_AWAIT);
  if (!lanes_bus_images_call_list_finish (get_images (client), &images, lanes_await (), NULL))
    return FALSE;

  for (gsize i = 0; i < g_variant_n_children (images); i++)
    {
      g_autoptr (GVariant) image = g_variant_get_child_value (images, i);
      const char *name;

      if (g_variant_lookup (image, "name", "&s", &name) && g_str_equal (name, wanted))
        return FALSE;
    }
  return TRUE;
}

LANES_SUSPENDS gboolean
lanes_default_image_build (LanesClient *client, LanesTier tier, GError **error)
{
  static const char *const none[] = { NULL };

  lanes_bus_images_call_build (get_images (client), "", "", "", none, none,
                               lanes_enum_to_nick (LANES_TYPE_TIER, tier), TRUE, NULL, LANES_AWAIT);
  return lanes_bus_images_call_build_finish (get_images (client), NULL, lanes_await (), error);
}
