/* What the person has chosen for this instance, kept in settings.json. */
#pragma once

#include "lanes-fiber.h"
#include "lanes-model.h"

#define LANES_MAX_WARM 32

/* How many lanes of one sort to keep warm. */
typedef struct
{
  char *image;
  LanesTier tier;
  LanesKind kind;
  guint count;
} LanesPoolWish;

LanesPoolWish lanes_pool_wish_copy (const LanesPoolWish *self);
void lanes_pool_wish_clear (LanesPoolWish *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LanesPoolWish, lanes_pool_wish_clear)

/* Whether both are for the same sort of lane. */
gboolean lanes_pool_wish_is_like (const LanesPoolWish *self, const LanesPoolWish *other);

typedef struct
{
  guint64 budget; /* 0: the default */
  GArray *pool;   /* of LanesPoolWish */
} LanesSettings;

LanesSettings lanes_settings_copy (const LanesSettings *self);
void lanes_settings_clear (LanesSettings *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LanesSettings, lanes_settings_clear)

/* In place of any like it. One for no lanes is not kept. */
void lanes_settings_set_wish (LanesSettings *self, const LanesPoolWish *wish);

/* A missing file gives the defaults. */
LANES_SUSPENDS gboolean lanes_settings_load (LanesSettings *self, GError **error);
LANES_SUSPENDS gboolean lanes_settings_save (const LanesSettings *self, GError **error);
