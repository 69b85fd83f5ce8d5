#include "lanes-scaler.h"

#define WIDTH 97
#define HEIGHT 61

static const LanesSize sizes[] = { { 31, 19 },
                                   { 1, 1 },
                                   { WIDTH, HEIGHT },
                                   { 96, 60 },
                                   { 250, 157 } };

static guint32 *
create_noise (void)
{
  guint32 *data = g_new (guint32, WIDTH * HEIGHT);

  for (int i = 0; i < WIDTH * HEIGHT; i++)
    data[i] = g_test_rand_int ();
  return data;
}

static LanesScaler *
create_scaler (LanesSize size)
{
  return lanes_scaler_new ((LanesSize){ WIDTH, HEIGHT }, size);
}

static guint32 *
scale_part (const guint32 *data, LanesSize size, const LanesRect *part)
{
  g_autoptr (LanesScaler) scaler = create_scaler (size);
  LanesPixels source = lanes_pixels_view (data, WIDTH, HEIGHT);
  guint32 *out = g_new (guint32, (gsize) part->width * part->height);

  lanes_scaler_run_on_whole (scaler, &source, part, (guint8 *) out, part->width * LANES_PIXEL_SIZE);
  return out;
}

static guint32 *
scale (const guint32 *data, LanesSize size)
{
  return scale_part (data, size, &(LanesRect){ 0, 0, size.width, size.height });
}

static void
test_flat_color_stays (void)
{
  guint32 data[WIDTH * HEIGHT];

  for (int i = 0; i < WIDTH * HEIGHT; i++)
    data[i] = GUINT32_TO_LE (0x00ff8001);
  for (const LanesSize *size = sizes; size < sizes + G_N_ELEMENTS (sizes); size++)
    {
      g_autofree guint32 *out = scale (data, *size);

      for (int i = 0; i < size->width * size->height; i++)
        g_assert_cmphex (GUINT32_FROM_LE (out[i]), ==, 0xffff8001);
    }
}

static void
test_fine_lines_become_gray (void)
{
  guint32 data[WIDTH * HEIGHT];
  g_autofree guint32 *out = NULL;

  for (int i = 0; i < WIDTH * HEIGHT; i++)
    data[i] = i % 2 == 0 ? G_MAXUINT32 : 0;
  out = scale (data, sizes[0]);
  for (int i = 0; i < sizes[0].width * sizes[0].height; i++)
    g_assert_cmpint (ABS ((int) (out[i] >> 8 & 0xff) - 128), <, 20);
}

static void
test_parts_join_without_seams (void)
{
  g_autofree guint32 *data = create_noise ();

  for (const LanesSize *size = sizes; size < sizes + G_N_ELEMENTS (sizes); size++)
    {
      LanesRect part = { size->width / 3, size->height / 2, size->width - size->width / 3,
                         size->height - size->height / 2 };
      g_autofree guint32 *whole = scale (data, *size);
      g_autofree guint32 *piece = scale_part (data, *size, &part);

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
      LanesSize size = sizes[round % G_N_ELEMENTS (sizes)];
      LanesRect damage = { g_test_rand_int_range (0, WIDTH), g_test_rand_int_range (0, HEIGHT), 1,
                           1 };
      g_autoptr (LanesScaler) scaler = create_scaler (size);
      g_autofree guint32 *data = create_noise ();
      g_autofree guint32 *before = scale (data, size);
      LanesRect part = lanes_scaler_find_affected (scaler, &damage);
      g_autofree guint32 *after = NULL;

      data[damage.y * WIDTH + damage.x] ^= 0x80808080;
      after = scale (data, size);
      g_assert_cmpint (part.width, <=, 4);
      for (int i = 0; i < size.width * size.height; i++)
        g_assert_true (before[i] == after[i] ||
                       lanes_rect_contains (&part, i % size.width, i / size.width));
    }
}

static void
test_damage_stays_inside (void)
{
  g_autoptr (LanesScaler) scaler = create_scaler (sizes[0]);
  LanesRect part = lanes_scaler_find_affected (scaler, &(LanesRect){ 0, 0, 16384, 16384 });
  LanesRect whole = { 0, 0, sizes[0].width, sizes[0].height };

  g_assert_cmpmem (&part, sizeof part, &whole, sizeof whole);
  g_assert_cmpint (lanes_scaler_find_affected (scaler, &(LanesRect){ WIDTH, 0, 5, 5 }).width, ==,
                   0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/pixels/scaler/flat-color-stays", test_flat_color_stays);
  g_test_add_func ("/pixels/scaler/fine-lines-become-gray", test_fine_lines_become_gray);
  g_test_add_func ("/pixels/scaler/parts-join-without-seams", test_parts_join_without_seams);
  g_test_add_func ("/pixels/scaler/damage-covers-every-change", test_damage_covers_every_change);
  g_test_add_func ("/pixels/scaler/damage-stays-inside", test_damage_stays_inside);
  return g_test_run ();
}
