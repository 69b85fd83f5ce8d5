/* What a container may use. It is kept in the lane's folder, for the next daemon to enforce. */
#pragma once

#include "lanes-backend.h"
#include "lanes-container-host.h"

#define LANES_MAX_THREADS 2048

typedef struct
{
  guint64 memory;
  guint64 reserved; /* the part of that which the budget has promised */
  guint64 disk;     /* 0: no cap */
  guint cpus;
} LanesCaps;

LanesCaps lanes_caps_for_lane (const LanesOptions *options, const LanesPlan *plan);

gboolean lanes_caps_save (const LanesCaps *self, const char *id, GError **error);
gboolean lanes_caps_load (LanesCaps *self, const char *id, GError **error);

/* Adds the options of `podman create` for all that the kernel of @host can enforce. */
void
lanes_caps_add_options (const LanesCaps *self, const LanesContainerHost *host, GStrvBuilder *argv);

/* The part of those that `podman update` takes for a new memory cap. */
void lanes_caps_add_memory_options (const LanesCaps *self, GStrvBuilder *argv);
