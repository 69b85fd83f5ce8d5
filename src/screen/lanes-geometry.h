/* Places on a screen, in pixels from its top left corner. */
#pragma once

typedef struct
{
  int x;
  int y;
} LanesPoint;

typedef struct
{
  int x;
  int y;
  int width;
  int height;
} LanesRect;
