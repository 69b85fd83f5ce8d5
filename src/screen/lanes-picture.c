#include "lanes-picture.h"

#include "lanes-scaler.h"

#include <stdio.h>

#include <jpeglib.h>

#define JPEG_QUALITY 85

static LanesScaler *
create_scaler (const LanesPixels *source, guint width, guint height)
{
  return lanes_scaler_new ((LanesSize){ source->width, source->height },
                           (LanesSize){ (int) width, (int) height });
}

static gboolean
has_size (const LanesPixels *source, guint width, guint height)
{
  return source->width == (int) width && source->height == (int) height;
}

void
lanes_picture_update_png (LanesPng *png,
                          const LanesPixels *source,
                          guint width,
                          guint height,
                          const guint8 *changed)
{
  g_autoptr (LanesScaler) scaler = create_scaler (source, width, height);
  g_autofree guint8 *scaled =
      has_size (source, width, height)
          ? NULL
          : g_malloc_n ((gsize) width * LANES_PNG_STRIP_ROWS, LANES_PIXEL_SIZE);

  for (guint top = 0; top < height; top += LANES_PNG_STRIP_ROWS)
    {
      LanesRect strip = { 0, (int) top, (int) width,
                          (int) MIN (LANES_PNG_STRIP_ROWS, height - top) };
      LanesRect needed = lanes_scaler_find_needed (scaler, &strip);
      LanesPixels rows = lanes_pixels_crop (source, &needed);

      if (changed != NULL && memchr (changed + needed.y, TRUE, needed.height) == NULL)
        continue;
      if (scaled != NULL)
        {
          lanes_scaler_run (scaler, &rows, &strip, scaled, width * LANES_PIXEL_SIZE);
          rows = lanes_pixels_view (scaled, strip.width, strip.height);
        }
      lanes_png_set_strip (png, top, &rows);
    }
}

static GBytes *
encode_jpeg (const LanesPixels *pixels)
{
  struct jpeg_error_mgr errors;
  struct jpeg_compress_struct jpeg = { .err = jpeg_std_error (&errors) };
  unsigned char *data = NULL;
  unsigned long size = 0;

  jpeg_create_compress (&jpeg);
  jpeg_mem_dest (&jpeg, &data, &size);
  jpeg.image_width = pixels->width;
  jpeg.image_height = pixels->height;
  jpeg.input_components = 4;
  jpeg.in_color_space = JCS_EXT_BGRX;
  jpeg_set_defaults (&jpeg);
  jpeg_set_quality (&jpeg, JPEG_QUALITY, TRUE);

  jpeg_start_compress (&jpeg, TRUE);
  for (int y = 0; y < pixels->height; y++)
    jpeg_write_scanlines (&jpeg, &(JSAMPROW){ (JSAMPROW) pixels->data + y * pixels->stride }, 1);
  jpeg_finish_compress (&jpeg);
  jpeg_destroy_compress (&jpeg);

  return g_bytes_new_with_free_func (data, size, free, data);
}

GBytes *
lanes_picture_encode (const LanesPixels *source,
                      guint width,
                      guint height,
                      LanesPictureFormat format)
{
  g_autofree guint8 *scaled = NULL;
  LanesPixels pixels = *source;

  if (format == LANES_PICTURE_PNG)
    {
      g_autoptr (LanesPng) png = lanes_png_new (width, height);

      lanes_picture_update_png (png, source, width, height, NULL);
      return lanes_png_write (png);
    }

  if (!has_size (source, width, height))
    {
      g_autoptr (LanesScaler) scaler = create_scaler (source, width, height);

      scaled = g_malloc_n ((gsize) width * height, LANES_PIXEL_SIZE);
      pixels = lanes_pixels_view (scaled, (int) width, (int) height);
      lanes_scaler_run (scaler, source, &(LanesRect){ 0, 0, pixels.width, pixels.height }, scaled,
                        pixels.stride);
    }

  return encode_jpeg (&pixels);
}
