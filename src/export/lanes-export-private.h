/* What the formats of an export share. */
#pragma once

#include "lanes-export.h"

typedef struct
{
  LanesClient *client;
  const LanesExportOrder *order;
  const LanesRecording *recording;
  int fd; /* where the result goes */
  GCancellable *cancellable;
} LanesExport;

/* Adds what stands for @event to @text. */
typedef gboolean (*LanesExportFunc) (LanesExport *self,
                                     JsonObject *event,
                                     GString *text,
                                     gpointer state,
                                     GError **error);

/* Calls @func for each event in order, and writes what it adds to @stream. */
LANES_SUSPENDS gboolean lanes_export_each_event (LanesExport *self,
                                                 GOutputStream *stream,
                                                 LanesExportFunc func,
                                                 gpointer state,
                                                 GError **error);

/* Leaves @picture NULL if @frame is 0 or no longer kept. */
LANES_SUSPENDS gboolean lanes_export_read_frame (LanesExport *self,
                                                 gint64 frame,
                                                 GBytes **picture,
                                                 GError **error);

char *lanes_export_make_data_url (GBytes *picture);

/* From the header of a PNG or a JPEG. FALSE for anything else. */
gboolean lanes_export_measure_picture (GBytes *picture, int *width, int *height);

LANES_SUSPENDS gboolean lanes_export_ndjson (LanesExport *self, GError **error);
LANES_SUSPENDS gboolean lanes_export_html (LanesExport *self, GError **error);
LANES_SUSPENDS gboolean lanes_export_webm (LanesExport *self, GError **error);
