/* What an SSH host is sent: lanes-host with the loader and the libraries that it has on this
 * computer, and the kit. So the host needs no Lanes of its own, and never has another version.
 */
#pragma once

#include "lanes-fiber.h"

#define LANES_PARCEL_PROGRAM "lanes-host"

typedef struct
{
  char *fingerprint; /* hexadecimal; another whenever one of the files is */
  GPtrArray *names;  /* in the parcel; the program is the last */
  GPtrArray *paths;  /* here */
} LanesParcel;

LANES_SUSPENDS LanesParcel *lanes_parcel_find (GCancellable *cancellable, GError **error);
void lanes_parcel_free (LanesParcel *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesParcel, lanes_parcel_free)

/* A descriptor from which to read it as a tar archive, or -1. */
LANES_SUSPENDS int lanes_parcel_open (const LanesParcel *self, GError **error);
