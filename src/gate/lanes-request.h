/* One whole request from a lane, with everything that the gate decides on.  */
#pragma once

#include "lanes-form.h"
#include "lanes-model.h"
#include "lanes-url.h"

/* Who seems to have sent a request. A lane can forge this, so it chooses only between asking and
 * refusing, and how loudly. */
typedef enum
{
  LANES_SENDER_PROGRAM,
  LANES_SENDER_NAVIGATION, /* the browser, loading a tab */
  LANES_SENDER_USED_FRAME, /* a frame, after a click or a key in it */
  LANES_SENDER_FRAME,      /* a page, loading a frame */
  LANES_SENDER_PAGE,       /* a page, fetching anything else */
  LANES_SENDER_BROWSER,    /* the browser, on business of its own */
} LanesSender;

/* A set of LanesClass. */
typedef guint LanesClasses;
#define LANES_CLASS_BIT(action_class) (1u << (action_class))

typedef struct
{
  char *method; /* CONNECT for a tunnel, of which only the destination is known */
  LanesUrl *url;
  LanesPairs headers;
  GBytes *body;
  gboolean in_takeover; /* sent before a person handed the lane back; the agent is not told of it */
  gboolean personal;    /* that, or perhaps from a tab that they left: its URL is not recorded */

  /* Worked out from the above. */
  char *body_hash;
  char *plain_path;
  LanesForm form;
  LanesSender sender;
  LanesClasses classes;
  gboolean websocket;
} LanesRequest;

/* Takes @url. @headers and @body may be NULL. Reads all of the body, so a large one needs a thread.
 */
LanesRequest *
lanes_request_new (const char *method, LanesUrl *url, const LanesPairs *headers, GBytes *body);
LanesRequest *lanes_request_new_tunnel (const LanesDestination *destination,
                                        const LanesPairs *headers);
void lanes_request_free (LanesRequest *self);

gboolean lanes_request_is_tunnel (const LanesRequest *self);

/* Whether the request has @method, or asks the server to act as if it had. */
gboolean lanes_request_may_mean (const LanesRequest *self, const char *method);

/* Whether it asks the server to act as if it had another method. */
gboolean lanes_request_overrides_method (const LanesRequest *self);

/* Whether some way of reading the path matches @pattern, and whether every way does. */
gboolean lanes_request_path_may_match (const LanesRequest *self, const char *pattern);
gboolean lanes_request_path_surely_matches (const LanesRequest *self, const char *pattern);

/* Anything but a plain GET, HEAD or OPTIONS without a body. */
gboolean lanes_request_is_write (const LanesRequest *self);

/* The method, the address and the hash of the body: what an approval is bound to. */
char *lanes_request_dup_identity (const LanesRequest *self);

/* The request in full, as far as a person can read it. */
char *lanes_request_describe (const LanesRequest *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesRequest, lanes_request_free)
