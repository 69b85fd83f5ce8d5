/* The names of the files that a lane has fetched, and a guess at whether a command uses one.
 *
 * This reads a command as people write them. It is no shell parser, and a command can hide from it.
 */
#pragma once

#include "lanes-json.h"
#include "lanes-request.h"

typedef struct _LanesDownloads LanesDownloads;

LanesDownloads *lanes_downloads_new (void);
void lanes_downloads_free (LanesDownloads *self);

/* Remembers all that @other does. */
void lanes_downloads_add_all (LanesDownloads *self, LanesDownloads *other);

/* Remembers the file if the browser will save this response. */
void lanes_downloads_note_response (LanesDownloads *self,
                                    const LanesRequest *request,
                                    const LanesPairs *headers);

/* Whether @path names one of the browser's downloads. */
gboolean lanes_downloads_check_path (LanesDownloads *self, const char *path);

/* Whether @command names one of the browser's downloads, or runs what curl or wget fetched. It
 * also remembers what @command fetches. */
gboolean lanes_downloads_check_command (LanesDownloads *self, const char *command);

/* The names as members of @stored, and back. */
void lanes_downloads_store (LanesDownloads *self, JsonObject *stored);
void lanes_downloads_restore (LanesDownloads *self, JsonObject *stored);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesDownloads, lanes_downloads_free)
