/* What lanes of each image, tier and kind have really used, kept in reservations.json. */
#pragma once

#include "lanes-backend.h"

#define LANES_TYPE_FORECAST (lanes_forecast_get_type ())
G_DECLARE_FINAL_TYPE (LanesForecast, lanes_forecast, LANES, FORECAST, GObject)

/* It starts afresh if the file is damaged. One from a newer Lanes is neither used nor replaced. */
LANES_SUSPENDS LanesForecast *lanes_forecast_open (void);

/* Notes the most that a lane used in its life. It is saved soon, and at the latest by a flush. */
void lanes_forecast_learn (LanesForecast *self,
                           const LanesOptions *options,
                           const LanesPlan *plan,
                           guint64 peak);
LANES_SUSPENDS void lanes_forecast_flush (LanesForecast *self);

/* What to reserve for such a lane, or 0 while too few have been seen. */
guint64
lanes_forecast_predict (LanesForecast *self, const LanesOptions *options, const LanesPlan *plan);
