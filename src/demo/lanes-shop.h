/* The demo's shop and its rival: two small sites on one port of loopback.
 *
 * What a visitor has done is in their cookies, so the shop itself remembers nothing.
 */
#pragma once

#include <gio/gio.h>

#define LANES_SHOP_HOST "fern-and-pot.test"
#define LANES_RIVAL_HOST "bargain-plants.test"

#define LANES_TYPE_SHOP (lanes_shop_get_type ())
G_DECLARE_FINAL_TYPE (LanesShop, lanes_shop, LANES, SHOP, GObject)

/* It serves for as long as it lives. */
LanesShop *lanes_shop_new (GError **error);
guint16 lanes_shop_get_port (LanesShop *self);
