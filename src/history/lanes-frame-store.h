/* The history's pictures: a folder for each lane, of PNG or JPEG files named by their numbers.
 *
 * They stay out of SQLite so that no commit ever waits behind one. Numbers rise with time. Every
 * call blocks, and only one thread may use a store at a time.
 */
#pragma once

#include <gio/gio.h>

typedef struct _LanesFrameStore LanesFrameStore;

/* Does not block: the folder is read when it is first needed. */
LanesFrameStore *lanes_frame_store_new (const char *folder);
void lanes_frame_store_free (LanesFrameStore *self);

gboolean lanes_frame_store_write (LanesFrameStore *self,
                                  const char *lane_id,
                                  gint64 frame,
                                  GBytes *picture,
                                  GError **error);

/* LANES_ERROR_UNAVAILABLE if it is no longer kept. */
GBytes *
lanes_frame_store_read (LanesFrameStore *self, const char *lane_id, gint64 frame, GError **error);

/* Removes the oldest until the rest take at most @room bytes, and returns what they take. A lane
 * that has more than half of all loses its own first. */
guint64 lanes_frame_store_trim (LanesFrameStore *self, guint64 room, gint64 *last_dropped);
