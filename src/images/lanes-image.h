/* An image: a name for something that lanes start from. What it holds never changes.
 *
 * The catalogue has one small file for each name, shared by all instances. Building a name again
 * makes a new image with a new id; the old one stays for as long as a lane uses it.
 */
#pragma once

#include "lanes-model.h"

#define LANES_DEFAULT_IMAGE "desktop"
#define LANES_IMAGE_REPOSITORY "localhost/lanes"

typedef enum
{
  LANES_IMAGE_OCI,  /* in podman's store, for containers and microVMs */
  LANES_IMAGE_DISK, /* a disk that firmware boots, for full VMs */
} LanesImageFormat;

typedef enum
{
  LANES_PROFILE_LINUX,   /* BIOS and virtio devices */
  LANES_PROFILE_WINDOWS, /* UEFI, TPM 2, and devices that need no extra drivers */
} LanesProfile;

typedef enum
{
  LANES_ORIGIN_RECIPE,
  LANES_ORIGIN_IMPORT,
  LANES_ORIGIN_LANE, /* saved from a lane, so as little to be trusted as that lane */
} LanesOrigin;

typedef struct
{
  char *name;
  char *id;
  char *description;
  char *fingerprint; /* of all that it was built from, to tell whether it is up to date */
  LanesImageFormat format;
  LanesProfile profile;
  LanesOrigin origin;
  gboolean has_display;  /* if not, its lanes are shell lanes */
  gboolean has_guest;    /* the kit runs in it */
  gboolean is_installer; /* an ISO and a blank disk */
  guint64 size;
  gint64 created;
} LanesImage;

void lanes_image_free (LanesImage *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesImage, lanes_image_free)

/* The image that a lane of @tier gets for @name, or the default one for NULL. It reads one small
 * file. The error names the command that makes the image. */
LanesImage *lanes_image_find (const char *name, LanesTier tier, GError **error);

/* What podman calls an OCI image. */
char *lanes_image_dup_reference (const LanesImage *self);

/* Keeps the image's disks from being removed for as long as @folder, which must exist, does. A
 * container needs no such hold: podman knows of it. */
gboolean lanes_image_hold (const LanesImage *self, const char *folder, GError **error);

/* The image that @folder holds, with nothing but its id: its name may be another's by now. */
LanesImage *lanes_image_find_held (const char *folder, GError **error);

/* Whether a lane holds the image with @id. */
gboolean lanes_image_id_is_held (const char *id);

/* A blank image with a new id. */
LanesImage *lanes_image_new (const char *name);

/* The image called @name, of either format. None is LANES_ERROR_UNAVAILABLE. */
LanesImage *lanes_image_load (const char *name, GError **error);

gboolean lanes_image_exists (const char *name);

/* Every name in the catalogue, sorted. */
GStrv lanes_image_list_names (void);

/* Gives the image its name in one step, in place of any image that had it. */
gboolean lanes_image_publish (const LanesImage *self, GError **error);
gboolean lanes_image_withdraw (const LanesImage *self, GError **error);

gboolean lanes_image_check_name (const char *name, GError **error);
gboolean lanes_image_id_is_valid (const char *id);

/* The name of the bootable disk that is made from the OCI image @name. */
char *lanes_image_name_for_vm (const char *name);

/* The path of @file in the folder of the image with @id. Without @file it is that folder, and
 * without @id the catalogue's. */
char *lanes_image_path (const char *id, const char *file);
char *lanes_image_reference_for_id (const char *id);

#include "lanes-image-types.h"
