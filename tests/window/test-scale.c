#include "config.h"

#include "lanes-scale.h"

#define WIDTH 97
#define HEIGHT 61

static const GdkRectangle sizes[] = { { 0, 0, 31, 19 },
                                      { 0, 0, 1, 1 },
                                      { 0, 0, WIDTH, HEIGHT },
                                      { 0, 0, 96, 60 },
                                      { 0, 0, 250, 157 } };

static guint32 *
create_noise (void)
{
  guint32 *data = g_new (guint32, WIDTH * HEIGHT);

  for (int i = 0; i < WIDTH * HEIGHT; i++)
    data[i] = g_test_rand_int ();
  return data;
}

static guint32 *
scale (const guint32 *data, const GdkRectangle *size, const GdkRectangle *part)
{
  guint32 *out = g_new (guint32, (gsize) part->width * part->height);

  lanes_scale_part (&(LanesPixels){ data, WIDTH, HEIGHT }, size->width, size->height, part, out);
  return out;
}

static void
test_flat_color_stays (void)
{
  guint32 data[WIDTH * HEIGHT];

  for (int i = 0; i < WIDTH * HEIGHT; i++)
    data[i] = 0x00ff8001;
  for (const GdkRectangle *size = sizes; size < sizes + G_N_ELEMENTS (sizes); size++)
    {
      g_autofree guint32 *out = scale (data, size, size);

      for (int i = 0; i < size->width * size->height; i++)
        g_assert_cmphex (out[i], ==, 0xffff8001);
    }
}

static void
test_fine_lines_become_gray (void)
{
  guint32 data[WIDTH * HEIGHT];
  g_autofree guint32 *out = NULL;

  for (int i = 0; i < WIDTH * HEIGHT; i++)
    data[i] = i % 2 == 0 ? 0xffffff : 0;
  out = scale (data, &sizes[0], &sizes[0]);
  for (int i = 0; i < sizes[0].width * sizes[0].height; i++)
    g_assert_cmpint (ABS ((int) (out[i] & 0xff) - 128), <, 20);
}

static void
test_parts_join_without_seams (void)
{
  g_autofree guint32 *data = create_noise ();

  for (const GdkRectangle *size = sizes; size < sizes + G_N_ELEMENTS (sizes); size++)
    {
      GdkRectangle part = { size->width / 3, size->height / 2, size->width - size->width / 3,
                            size->height - size->height / 2 };
      g_autofree guint32 *whole = scale (data, size, size);
      g_autofree guint32 *piece = scale (data, size, &part);

      for (int y = 0; y < part.height; y++)
        for (int x = 0; x < part.width; x++)
          g_assert_cmphex (piece[y * part.width + x], ==,
                           whole[(part.y + y) * size->width + part.x + x]);
    }
}

static void
test_damage_covers_every_change (void)
{
  for (guint round = 0; round < 200; round++)
    {
      const GdkRectangle *size = &sizes[round % G_N_ELEMENTS (sizes)];
      GdkRectangle damage = { g_test_rand_int_range (0, WIDTH), g_test_rand_int_range (0, HEIGHT),
                              1, 1 };
      g_autofree guint32 *data = create_noise ();
      g_autofree guint32 *before = scale (data, size, size);
      GdkRectangle part = lanes_scale_damage (&(LanesPixels){ data, WIDTH, HEIGHT }, size->width,
                                              size->height, &damage);
      g_autofree guint32 *after = NULL;

      data[damage.y * WIDTH + damage.x] ^= 0x808080;
      after = scale (data, size, size);
      g_assert_cmpint (part.width, <=, 4);
      for (int i = 0; i < size->width * size->height; i++)
        g_assert_true (before[i] == after[i] ||
                       gdk_rectangle_contains_point (&part, i % size->width, i / size->width));
    }
}

static void
test_damage_stays_inside (void)
{
  LanesPixels source = { NULL, WIDTH, HEIGHT };
  GdkRectangle part = lanes_scale_damage (&source, 31, 19, &(GdkRectangle){ 0, 0, 16384, 16384 });

  g_assert_true (gdk_rectangle_equal (&part, &sizes[0]));
  g_assert_cmpint (lanes_scale_damage (&source, 31, 19, &(GdkRectangle){ WIDTH, 0, 5, 5 }).width,
                   ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/window/scale/flat-color-stays", test_flat_color_stays);
  g_test_add_func ("/window/scale/fine-lines-become-gray", test_fine_lines_become_gray);
  g_test_add_func ("/window/scale/parts-join-without-seams", test_parts_join_without_seams);
  g_test_add_func ("/window/scale/damage-covers-every-change", test_damage_covers_every_change);
  g_test_add_func ("/window/scale/damage-stays-inside", test_damage_stays_inside);
  return g_test_run ();
}
