/* lanes-slides: draws the pictures of a video. It is a program of its own so that `lanes` needs no
 * drawing library, and the window never waits for one.
 *
 * Each line of its input is a JSON object with a "caption", perhaps a "mark", and a "picture" in
 * base64 if that has changed; an empty one is none. Its output is YUV4MPEG2 at one picture a
 * second, as large as the first picture with a caption below.
 */
#include "config.h"

#include <gdk-pixbuf/gdk-pixbuf.h>
#include <glib/gi18n.h>
#include <pango/pangocairo.h>
#include <stdio.h>

#include "lanes-mark-drawing.h"
#include "lanes-paths.h"
#include "lanes-text.h"

#define CAPTION_HEIGHT 48
#define CAPTION_MARGIN 14
#define MAX_CAPTION 300
#define LEAST_SIDE 320

G_DEFINE_AUTOPTR_CLEANUP_FUNC (cairo_t, cairo_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (cairo_surface_t, cairo_surface_destroy)

/* NULL if it is not a picture. */
static cairo_surface_t *
decode (const char *base64)
{
  gsize size;
  g_autofree guchar *data = g_base64_decode (base64, &size);
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data (data, (gssize) size, NULL);
  g_autoptr (GdkPixbuf) pixbuf = size > 0 ? gdk_pixbuf_new_from_stream (stream, NULL, NULL) : NULL;
  cairo_surface_t *surface;
  int width, channels;

  if (pixbuf == NULL)
    return NULL;
  width = gdk_pixbuf_get_width (pixbuf);
  channels = gdk_pixbuf_get_n_channels (pixbuf);
  surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, width, gdk_pixbuf_get_height (pixbuf));
  for (gsize y = 0; y < (gsize) cairo_image_surface_get_height (surface); y++)
    {
      const guint8 *from = gdk_pixbuf_read_pixels (pixbuf) + y * gdk_pixbuf_get_rowstride (pixbuf);
      guint32 *to = (guint32 *) (cairo_image_surface_get_data (surface) +
                                 y * cairo_image_surface_get_stride (surface));

      for (int x = 0; x < width; x++, from += channels)
        to[x] = from[0] << 16 | from[1] << 8 | from[2];
    }
  cairo_surface_mark_dirty (surface);
  return surface;
}

/* One line, in the middle of a box that is @width wide and has its centre at the height @y. */
static void
draw_text (cairo_t *cr, const char *text, int width, int y, PangoAlignment alignment)
{
  g_autoptr (PangoLayout) layout = pango_cairo_create_layout (cr);
  g_autoptr (PangoFontDescription) font = pango_font_description_from_string ("Sans 18px");
  g_autofree char *line = lanes_text_line (text, MAX_CAPTION);
  int height;

  pango_layout_set_font_description (layout, font);
  pango_layout_set_width (layout, (width - 2 * CAPTION_MARGIN) * PANGO_SCALE);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_END);
  pango_layout_set_alignment (layout, alignment);
  pango_layout_set_text (layout, line, -1);
  pango_layout_get_pixel_size (layout, NULL, &height);
  cairo_move_to (cr, CAPTION_MARGIN, y - height / 2.0);
  cairo_set_source_rgb (cr, 1, 1, 1);
  pango_cairo_show_layout (cr, layout);
}

static void
draw_picture (cairo_t *cr, cairo_surface_t *picture, JsonObject *slide, double width, double height)
{
  int own_width = cairo_image_surface_get_width (picture);
  int own_height = cairo_image_surface_get_height (picture);
  double scale = MIN (width / own_width, height / own_height);
  LanesMark mark = lanes_mark_of_event (slide, own_width);

  cairo_save (cr);
  cairo_translate (cr, (width - own_width * scale) / 2, (height - own_height * scale) / 2);
  cairo_scale (cr, scale, scale);
  cairo_rectangle (cr, 0, 0, own_width, own_height);
  cairo_clip (cr);
  cairo_set_source_surface (cr, picture, 0, 0);
  cairo_paint (cr);
  lanes_mark_draw (&mark, cr, scale);
  cairo_restore (cr);
}

static void
draw_slide (cairo_surface_t *canvas, cairo_surface_t *picture, JsonObject *slide)
{
  g_autoptr (cairo_t) cr = cairo_create (canvas);
  int width = cairo_image_surface_get_width (canvas);
  int height = cairo_image_surface_get_height (canvas) - CAPTION_HEIGHT;

  cairo_set_source_rgb (cr, 0.11, 0.11, 0.13);
  cairo_paint (cr);
  if (picture != NULL)
    draw_picture (cr, picture, slide, width, height);
  else
    draw_text (cr, _ ("No frame"), width, height / 2, PANGO_ALIGN_CENTER);
  draw_text (cr, lanes_json_get_string (slide, "caption", ""), width, height + CAPTION_HEIGHT / 2,
             PANGO_ALIGN_LEFT);
  cairo_surface_flush (canvas);
}

/* As BT.601 in 4:2:0, with the colour of each block of four from its first pixel. */
static gboolean
write_slide (cairo_surface_t *canvas)
{
  gsize width = cairo_image_surface_get_width (canvas);
  gsize height = cairo_image_surface_get_height (canvas);
  gsize size = width * height * 3 / 2;
  g_autofree guint8 *planes = g_malloc (size);
  guint8 *luma = planes, *blue = planes + width * height, *red = blue + width * height / 4;

  for (gsize y = 0; y < height; y++)
    {
      const guint32 *row = (guint32 *) (cairo_image_surface_get_data (canvas) +
                                        y * cairo_image_surface_get_stride (canvas));

      for (gsize x = 0; x < width; x++)
        {
          int r = (int) (row[x] >> 16 & 0xff), g = (int) (row[x] >> 8 & 0xff),
              b = (int) (row[x] & 0xff);

          *luma++ = (66 * r + 129 * g + 25 * b + 0x1080) >> 8;
          if ((x | y) % 2 != 0)
            continue;
          *blue++ = (112 * b - 38 * r - 74 * g + 0x8080) >> 8;
          *red++ = (112 * r - 94 * g - 18 * b + 0x8080) >> 8;
        }
    }
  return puts ("FRAME") >= 0 && fwrite (planes, size, 1, stdout) == 1;
}

static cairo_surface_t *
begin_video (cairo_surface_t *picture)
{
  int width = MAX (LEAST_SIDE, picture != NULL ? cairo_image_surface_get_width (picture) : 0) & ~1;
  int height =
      (MAX (LEAST_SIDE, picture != NULL ? cairo_image_surface_get_height (picture) : 0) & ~1) +
      CAPTION_HEIGHT;

  printf ("YUV4MPEG2 W%d H%d F1:1 Ip A1:1 C420jpeg\n", width, height);
  return cairo_image_surface_create (CAIRO_FORMAT_RGB24, width, height);
}

int
main (void)
{
  g_autoptr (cairo_surface_t) canvas = NULL;
  g_autoptr (cairo_surface_t) picture = NULL;
  g_autofree char *line = NULL;
  size_t room = 0;

  lanes_init_locale ();
  while (getline (&line, &room, stdin) > 0)
    {
      g_autoptr (JsonObject) slide = lanes_json_parse_object (line, -1, NULL);
      const char *base64 = lanes_json_get_string (slide, "picture", NULL);

      if (base64 != NULL)
        {
          g_clear_pointer (&picture, cairo_surface_destroy);
          picture = decode (base64);
        }
      if (canvas == NULL)
        canvas = begin_video (picture);
      draw_slide (canvas, picture, slide);
      if (!write_slide (canvas))
        return EXIT_FAILURE;
    }
  return fflush (stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
