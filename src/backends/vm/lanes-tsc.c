#include "lanes-tsc.h"

#include "lanes-deadline.h"

#define SPAN_MILLISECONDS 100
#define TRIES 16

typedef struct
{
  gint64 microseconds;
  guint64 ticks;
} Reading;

static guint64
read_counter (void)
{
#ifdef __x86_64__
  return __builtin_ia32_rdtsc ();
#else
  return 0; /* lanes_hypervisor_check() lets no other host get here */
#endif
}

/* Of several tries, the one that was least interrupted. */
static Reading
take_reading (void)
{
  guint64 shortest = G_MAXUINT64;
  Reading best = { 0 };

  for (int i = 0; i < TRIES; i++)
    {
      guint64 before = read_counter ();
      gint64 now = g_get_monotonic_time ();
      guint64 taken = read_counter () - before;

      if (taken < shortest)
        {
          shortest = taken;
          best = (Reading){ now, before };
        }
    }
  return best;
}

guint
lanes_tsc_measure_khz (void)
{
  Reading first = take_reading ();
  Reading last;

  lanes_sleep (SPAN_MILLISECONDS, NULL, NULL);
  last = take_reading ();
  return (last.ticks - first.ticks) * 1000 / MAX (last.microseconds - first.microseconds, 1);
}
