/* Scales pictures from one size to another, by area: each new pixel is the mean of what it covers,
 * so thin lines and small text survive.
 *
 * Any part of the result can be computed alone, and parts join without seams. A scaler never
 * changes, so threads may share one.
 */
#pragma once

#include "lanes-pixels.h"

typedef struct _LanesScaler LanesScaler;

LanesScaler *lanes_scaler_new (LanesSize from, LanesSize to);
void lanes_scaler_free (LanesScaler *self);

/* The part of the result that depends on @damage in the source. It may be empty. */
LanesRect lanes_scaler_find_affected (const LanesScaler *self, const LanesRect *damage);

/* The part of the source that @part of the result is made from. */
LanesRect lanes_scaler_find_needed (const LanesScaler *self, const LanesRect *part);

/* Writes the opaque pixels of @part to @out, given only the @needed part of the source. */
void lanes_scaler_run (const LanesScaler *self,
                       const LanesPixels *needed,
                       const LanesRect *part,
                       guint8 *out,
                       gsize out_stride);

/* The same, given the whole @source. */
void lanes_scaler_run_on_whole (const LanesScaler *self,
                                const LanesPixels *source,
                                const LanesRect *part,
                                guint8 *out,
                                gsize out_stride);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesScaler, lanes_scaler_free)
