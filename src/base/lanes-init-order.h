/* What the host says to lanes-init, on the port LANES_PORT_CLOCK.
 *
 * Each message begins with a gint64. One that is not negative is the whole message: the time, in
 * microseconds since the epoch. Its answer is one byte, LANES_INIT_TAKES_ORDERS, or zero from a kit
 * that knows nothing else. A negative one is the verb of a LanesInitOrder, whose answer is the verb
 * as one byte, or LANES_INIT_FAILED.
 */
#pragma once

#include <glib.h>

#define LANES_INIT_TAKES_ORDERS 1
#define LANES_INIT_FAILED 2

/* Each renewal leaves other text in this file. */
#define LANES_INIT_RENEWAL "/dev/lanes-renewal"

typedef enum
{
  LANES_INIT_SYNC = -1,       /* write all files to the disk */
  LANES_INIT_RENEW = -2,      /* reseed the kernel from @seed, and take @host_name */
  LANES_INIT_LIMIT_DISK = -3, /* let files grow by no more than @room bytes */
} LanesInitVerb;

typedef struct
{
  gint64 verb;
  guint64 room;
  char seed[64];
  char host_name[64];
} LanesInitOrder;
