/* Writes a lane's history to a file, a page at a time, so that its length does not matter. */
#pragma once

#include "lanes-recording.h"

typedef enum
{
  LANES_EXPORT_NDJSON,
  LANES_EXPORT_HTML,
  LANES_EXPORT_WEBM,
} LanesExportFormat;

typedef struct
{
  const char *lane; /* a name or an id */
  LanesExportFormat format;
  const char *path;                                  /* NULL: standard output */
  gboolean with_frames;                              /* for NDJSON; the others always have them */
  void (*progress) (gpointer data, double fraction); /* may be NULL */
  gpointer progress_data;
} LanesExportOrder;

/* A format's name is also the ending of its files. */
const char *lanes_export_format_get_name (LanesExportFormat format);
gboolean lanes_export_format_parse (const char *name, LanesExportFormat *format, GError **error);

/* The file appears whole or not at all, and only its owner can read it. Of a lane that still runs
 * it has the events up to the start of this call. */
LANES_SUSPENDS gboolean lanes_export (LanesClient *client,
                                      const LanesExportOrder *order,
                                      GCancellable *cancellable,
                                      GError **error);
