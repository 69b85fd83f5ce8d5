/* What the guest can tell of the screen from accessibility trees. It is the lane's word, so it may
 * add a question and must never release anything. */
#pragma once

#include "lanes-link.h"

typedef enum
{
  LANES_ACTIVATION_CLICK,
  LANES_ACTIVATION_ENTER,
  LANES_ACTIVATION_SPACE,
} LanesActivation;

typedef struct
{
  char *role;
  char *label;
  int bounds[4];  /* x, y, width and height */
  char *page_url; /* NULL outside the browser */

  /* What a plain form will send; otherwise NULL. */
  char *form_method;
  char *form_url;
  char *form_body;
} LanesControlInfo;

void lanes_control_info_free (LanesControlInfo *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesControlInfo, lanes_control_info_free)

/* The control that a click at @x, @y or a key would activate. NULL if the guest knows of none. */
LANES_SUSPENDS LanesControlInfo *lanes_link_find_control (LanesLink *self,
                                                          LanesActivation activation,
                                                          int x,
                                                          int y,
                                                          GCancellable *cancellable);

/* An outline of the front window. @ref may be NULL, and @depth 0 for no limit. */
LANES_SUSPENDS char *lanes_link_read_screen (LanesLink *self,
                                             const char *ref,
                                             guint depth,
                                             GCancellable *cancellable,
                                             GError **error);

/* Scrolls @ref into view and gives a point on it, which the caller must check against the screen.
 */
LANES_SUSPENDS gboolean lanes_link_locate (LanesLink *self,
                                           const char *ref,
                                           int *x,
                                           int *y,
                                           GCancellable *cancellable,
                                           GError **error);

/* What pages have logged since the last call. */
LANES_SUSPENDS char *
lanes_link_take_browser_log (LanesLink *self, GCancellable *cancellable, GError **error);
