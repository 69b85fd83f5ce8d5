/* The image that a tier's lanes start from unless another is named, which a new user lacks. */
#pragma once

#include "lanes-client.h"
#include "lanes-model.h"

LANES_SUSPENDS gboolean lanes_default_image_is_missing (LanesClient *client, LanesTier tier);

/* Takes minutes. A LanesImageBar shows the progress, and can cancel it. */
LANES_SUSPENDS gboolean lanes_default_image_build (LanesClient *client,
                                                   LanesTier tier,
                                                   GError **error);
