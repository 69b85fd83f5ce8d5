/* Takes pictures of one framebuffer, and does again only the work that its changes have undone. */
#pragma once

#include "lanes-fiber.h"
#include "lanes-framebuffer.h"
#include "lanes-picture.h"

typedef struct
{
  LanesRect region;
  guint width;
  guint height;
  LanesPictureFormat format;
} LanesShot;

typedef struct _LanesCamera LanesCamera;

LanesCamera *lanes_camera_new (LanesFramebuffer *frame);
void lanes_camera_unref (LanesCamera *self);

/* Pixels in @rect, which lies inside the frame, have changed. */
void lanes_camera_note_damage (LanesCamera *self, const LanesRect *rect);

/* Encodes on a worker. The region must lie inside the frame. */
LANES_SUSPENDS GBytes *lanes_camera_take (LanesCamera *self, const LanesShot *shot);

/* Brings the last PNG up to date in the background, so that the next has less to do. */
void lanes_camera_get_ready (LanesCamera *self);
