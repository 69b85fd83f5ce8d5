#include "config.h"

#include "lanes-pool.h"

#include <glib/gi18n.h>

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-image.h"
#include "lanes-lane-private.h"
#include "lanes-token.h"

#define MEASURE_INTERVAL_MS 30000
#define CHECK_INTERVAL_MS 1000

/* How long a stock is left as it is. The first spares the lane that has just left it a rival. */
#define REST_AFTER_USE (2 * G_TIME_SPAN_SECOND)
#define REST_AFTER_LOSS (10 * G_TIME_SPAN_SECOND)
#define REST_AFTER_FAILURE G_TIME_SPAN_MINUTE

typedef enum
{
  SPARE_STARTING,
  SPARE_READY,
  SPARE_HELD,
  SPARE_LEAVING,
  SPARE_TAKEN,
} SpareState;

struct _LanesSpare
{
  LanesPool *pool;
  LanesStock *stock; /* NULL once it is held or leaving */
  SpareState state;
  char *id;
  char *image_id;
  LanesOptions *options;
  LanesPlace *place; /* NULL until it has its share of the budget */
  LanesLink *link;
  guint64 used;
  GCancellable *stop;
};

struct _LanesPool
{
  GObject parent_instance;
  LanesAdmission *admission;
  LanesAuthority *authority;
  GPtrArray *stocks;
  GPtrArray *spares; /* oldest first; each is freed by its fiber */
  LanesCondition changed;
  gboolean closed;
};

G_DEFINE_FINAL_TYPE (LanesPool, lanes_pool, G_TYPE_OBJECT)

static guint changed_signal;

static void
stock_free (LanesStock *stock)
{
  lanes_pool_wish_clear (&stock->wish);
  g_free (stock->problem);
  g_free (stock);
}

static void
lanes_pool_finalize (GObject *object)
{
  LanesPool *self = LANES_POOL (object);

  g_object_unref (self->admission);
  g_object_unref (self->authority);
  g_ptr_array_unref (self->stocks);
  g_ptr_array_unref (self->spares);
  G_OBJECT_CLASS (lanes_pool_parent_class)->finalize (object);
}

static void
lanes_pool_class_init (LanesPoolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_pool_finalize;
  changed_signal = g_signal_new ("changed", LANES_TYPE_POOL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
}

static void
lanes_pool_init (LanesPool *self)
{
  self->stocks = g_ptr_array_new_with_free_func ((GDestroyNotify) stock_free);
  self->spares = g_ptr_array_new ();
}

static guint64
find_cost (const LanesSpare *spare)
{
  return spare->place != NULL && spare->state != SPARE_TAKEN
             ? MAX (spare->used, spare->place->plan->memory_expected)
             : 0;
}

static guint
count_spares (LanesPool *self, const LanesStock *stock, SpareState state)
{
  guint count = 0;

  for (guint i = 0; i < self->spares->len; i++)
    {
      const LanesSpare *spare = self->spares->pdata[i];

      count += spare->state == state && (stock == NULL || spare->stock == stock);
    }
  return count;
}

static void
update (LanesPool *self)
{
  guint64 committed = 0;
  guint64 used = 0;

  for (guint i = 0; i < self->spares->len; i++)
    {
      const LanesSpare *spare = self->spares->pdata[i];

      committed += find_cost (spare);
      used += MIN (spare->used, find_cost (spare));
    }
  for (guint i = 0; i < self->stocks->len; i++)
    ((LanesStock *) self->stocks->pdata[i])->n_ready =
        count_spares (self, self->stocks->pdata[i], SPARE_READY);

  lanes_admission_set_warm (self->admission, committed, used);
  lanes_condition_broadcast (&self->changed);
  g_signal_emit (self, changed_signal, 0);
}

/* Takes @spare out of its stock, which is not filled up again for @rest. */
static void
move_out (LanesSpare *spare, SpareState state, GTimeSpan rest)
{
  LanesStock *stock = g_steal_pointer (&spare->stock);

  if (stock != NULL)
    {
      stock->price = MAX (stock->price, find_cost (spare));
      stock->resting_until = g_get_monotonic_time () + rest;
    }
  spare->state = state;
  if (state != SPARE_HELD)
    g_cancellable_cancel (spare->stop);
  update (spare->pool);
}

/* The life of a spare */

static LanesOptions *
create_options (const LanesPoolWish *wish)
{
  LanesOptions *options = lanes_options_new ();

  options->image = g_strdup (wish->image);
  options->tier = wish->tier;
  options->kind = wish->kind;
  return options;
}

static LANES_SUSPENDS LanesPlace *
find_place (LanesPool *self, const LanesOptions *options, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) places = lanes_places_find (options, cancellable, error);

  if (places == NULL || !lanes_admission_sift (self->admission, options, places, error))
    return NULL;
  if (((LanesPlace *) places->pdata[0])->plan->has_guest)
    return g_ptr_array_steal_index (places, 0);
  lanes_fail (error, LANES_ERROR_UNAVAILABLE,
              _ ("Only an image that has the Lanes kit can be kept warm."));
  return NULL;
}

static char *
dup_image_id (const LanesOptions *options, GError **error)
{
  g_autoptr (LanesImage) image = lanes_image_find (options->image, options->tier, error);

  return image != NULL ? g_strdup (image->id) : NULL;
}

/* Fails without an error if the budget has no room. */
static LANES_SUSPENDS gboolean
claim_place (LanesSpare *self, GError **error)
{
  g_autoptr (LanesPlace) place = find_place (self->pool, self->options, self->stop, error);

  if (place == NULL || self->stock == NULL ||
      (self->image_id = dup_image_id (self->options, error)) == NULL)
    return FALSE;
  self->stock->price = place->plan->memory_expected;
  if (self->stock->price > lanes_admission_get_account (self->pool->admission)->room)
    return FALSE;
  place->plan->authority = g_strdup (lanes_authority_get_pem (self->pool->authority));
  self->place = g_steal_pointer (&place);
  update (self->pool);
  return TRUE;
}

static void
on_link_closed (LanesSpare *self)
{
  if (self->state == SPARE_READY)
    move_out (self, SPARE_LEAVING, REST_AFTER_LOSS);
}

static LANES_SUSPENDS gboolean
start (LanesSpare *self, GError **error)
{
  const LanesPlace *place = self->place;
  g_autoptr (GCancellable) deadline =
      lanes_deadline_new (self->stop, (gint64) place->plan->start_seconds * 1000);
  g_autoptr (GIOStream) wire = NULL;
  LanesDesktopSetup setup = { self->options->kind, self->options->width, self->options->height,
                              place->plan->authority, (const char *const[]){ NULL } };

  if (!lanes_backend_start (place->backend, self->id, self->options, place->plan, deadline,
                            error) ||
      (wire = lanes_backend_open_wire (place->backend, self->id, deadline, error)) == NULL ||
      (self->link = lanes_link_open (wire, deadline, error)) == NULL ||
      !lanes_link_set_up (self->link, &setup, deadline, error))
    return lanes_deadline_explain (deadline, error, _ ("The lane did not start in time."));

  g_signal_connect_swapped (self->link, "closed", G_CALLBACK (on_link_closed), self);
  return !g_cancellable_set_error_if_cancelled (self->stop, error);
}

static LANES_SUSPENDS void
stand_by (LanesSpare *self)
{
  g_clear_pointer (&self->stock->problem, g_free);
  self->state = SPARE_READY;
  do
    {
      update (self->pool);
      if (lanes_backend_read_memory (self->place->backend, self->id, &self->used, self->stop, NULL))
        update (self->pool);
    }
  while (lanes_sleep (MEASURE_INTERVAL_MS, self->stop, NULL));
}

static void
give_up_start (LanesSpare *self, const GError *error)
{
  if (self->stock != NULL && error != NULL)
    {
      g_free (self->stock->problem);
      self->stock->problem = g_strdup (error->message);
    }
  move_out (self, SPARE_LEAVING, error != NULL ? REST_AFTER_FAILURE : 0);
}

static LanesLink *
steal_link (LanesSpare *self)
{
  if (self->link != NULL)
    g_signal_handlers_disconnect_by_data (self->link, self);
  return g_steal_pointer (&self->link);
}

static LANES_SUSPENDS void
destroy (LanesSpare *self)
{
  g_autoptr (LanesLink) link = steal_link (self);
  g_autoptr (GError) error = NULL;

  if (link != NULL)
    lanes_link_close (link);
  if (self->place != NULL && !lanes_backend_destroy (self->place->backend, self->id, NULL, &error))
    g_message ("Could not remove a warm lane: %s", error->message);
}

static LANES_SUSPENDS void
live (gpointer data)
{
  LanesSpare *self = data;
  g_autoptr (GError) error = NULL;

  if (claim_place (self, &error) && start (self, &error))
    stand_by (self);
  else
    give_up_start (self, error);
  if (self->state != SPARE_TAKEN)
    destroy (self);
  g_ptr_array_remove (self->pool->spares, self);
  update (self->pool);
}

static void
spare_free (gpointer data)
{
  LanesSpare *self = data;

  g_object_unref (self->pool);
  g_free (self->id);
  g_free (self->image_id);
  lanes_options_free (self->options);
  g_clear_pointer (&self->place, lanes_place_free);
  g_object_unref (self->stop);
  g_free (self);
}

static void
add_spare (LanesPool *self, LanesStock *stock)
{
  LanesSpare *spare = g_new0 (LanesSpare, 1);

  spare->pool = g_object_ref (self);
  spare->stock = stock;
  spare->id = lanes_token_new (LANES_ID_BYTES);
  spare->options = create_options (&stock->wish);
  spare->stop = g_cancellable_new ();
  g_ptr_array_add (self->spares, spare);
  lanes_fiber_spawn (live, spare, spare_free);
}

/* Keeping stock */

/* The newest spare of @stock, or of any for NULL. Returns whether there was one. */
static gboolean
give_up_one (LanesPool *self, const LanesStock *stock, GTimeSpan rest)
{
  for (guint i = self->spares->len; i-- > 0;)
    {
      LanesSpare *spare = self->spares->pdata[i];

      if (spare->stock != NULL && (stock == NULL || spare->stock == stock))
        {
          move_out (spare, SPARE_LEAVING, rest);
          return TRUE;
        }
    }
  return FALSE;
}

/* One step at a time, so that no more is given up than needed, and lanes at work keep the CPU.
 * Returns whether a stock is left short. */
static gboolean
take_step (LanesPool *self)
{
  const LanesAccount *account = lanes_admission_get_account (self->admission);
  gboolean is_short = FALSE;

  if (count_spares (self, NULL, SPARE_LEAVING) > 0)
    return FALSE;
  if (account->is_tight)
    give_up_one (self, NULL, REST_AFTER_LOSS);

  for (guint i = 0; i < self->stocks->len && count_spares (self, NULL, SPARE_STARTING) == 0; i++)
    {
      LanesStock *stock = self->stocks->pdata[i];

      if (stock->n_ready >= stock->wish.count)
        continue;
      is_short = TRUE;
      if (stock->price < account->room && g_get_monotonic_time () >= stock->resting_until)
        add_spare (self, stock);
    }
  return is_short;
}

static LANES_SUSPENDS void
keep_stock (LanesPool *self)
{
  while (!self->closed)
    {
      g_autoptr (GCancellable) soon =
          take_step (self) ? lanes_deadline_new (NULL, CHECK_INTERVAL_MS) : NULL;

      lanes_condition_wait (&self->changed, soon, NULL);
    }
}

static void
on_account_changed (LanesPool *self)
{
  if (self->stocks->len > 0)
    lanes_condition_broadcast (&self->changed);
}

LanesPool *
lanes_pool_new (LanesAdmission *admission, LanesAuthority *authority)
{
  LanesPool *self = g_object_new (LANES_TYPE_POOL, NULL);

  self->admission = g_object_ref (admission);
  self->authority = g_object_ref (authority);
  g_signal_connect_object (admission, "changed", G_CALLBACK (on_account_changed), self,
                           G_CONNECT_SWAPPED);
  lanes_fiber_spawn_for (self, keep_stock);
  return self;
}

void
lanes_pool_close (LanesPool *self)
{
  self->closed = TRUE;
  lanes_condition_broadcast (&self->changed);
  while (give_up_one (self, NULL, 0))
    continue;
  while (self->spares->len > 0)
    lanes_condition_wait (&self->changed, NULL, NULL);
}

gboolean
lanes_pool_check_wish (LanesPool *self, LanesPoolWish *wish, GError **error)
{
  g_autoptr (LanesOptions) options = create_options (wish);
  g_autoptr (LanesImage) image =
      lanes_image_find (wish->image, wish->tier, wish->count > 0 ? error : NULL);
  g_autoptr (LanesPlace) place = NULL;

  /* A wish can be ended even if its image is gone. */
  if (image == NULL)
    return wish->count == 0;
  g_free (wish->image);
  wish->image = g_strdup (image->name);
  if (!image->has_display)
    wish->kind = LANES_KIND_SHELL;

  if (wish->count > LANES_MAX_WARM)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("At most %d lanes of one sort can be kept warm."), LANES_MAX_WARM);
  return wish->count == 0 || (place = find_place (self, options, NULL, error)) != NULL;
}

static LanesStock *
find_stock (LanesPool *self, const LanesPoolWish *wish)
{
  LanesStock *stock;

  for (guint i = 0; i < self->stocks->len; i++)
    if (lanes_pool_wish_is_like (&((LanesStock *) self->stocks->pdata[i])->wish, wish))
      return self->stocks->pdata[i];

  stock = g_new0 (LanesStock, 1);
  stock->wish = lanes_pool_wish_copy (wish);
  g_ptr_array_add (self->stocks, stock);
  return stock;
}

void
lanes_pool_set_wish (LanesPool *self, const LanesPoolWish *wish)
{
  LanesStock *stock = find_stock (self, wish);

  stock->wish.count = wish->count;
  while (count_spares (self, stock, SPARE_READY) + count_spares (self, stock, SPARE_STARTING) >
         wish->count)
    give_up_one (self, stock, 0);
  stock->resting_until = 0;
  if (wish->count == 0)
    g_ptr_array_remove (self->stocks, stock);
  update (self);
}

GPtrArray *
lanes_pool_get_stocks (LanesPool *self)
{
  return self->stocks;
}

/* Handing out */

/* All of @options that shapes a lane in the backend, for comparing. The gate's are left out. */
static GVariant *
describe_shape (const LanesOptions *options, const LanesImage *image)
{
  static char *none[] = { NULL };
  LanesOptions shape = *options;

  shape.image = image->name;
  shape.kind = image->has_display ? options->kind : LANES_KIND_SHELL;
  shape.name = shape.policy = NULL;
  shape.allow = shape.map = shape.trust_ca = shape.secrets = none;
  shape.ask_timeout = 0;
  return g_variant_ref_sink (lanes_options_to_variant (&shape));
}

static gboolean
is_shaped_like (const LanesSpare *spare, const LanesOptions *options, const LanesImage *image)
{
  g_autoptr (GVariant) own = describe_shape (spare->options, image);
  g_autoptr (GVariant) wanted = describe_shape (options, image);

  return g_str_equal (spare->options->image, image->name) && g_variant_equal (own, wanted);
}

LanesSpare *
lanes_pool_hold_spare (LanesPool *self, const LanesOptions *options)
{
  g_autoptr (LanesImage) image =
      self->spares->len > 0 ? lanes_image_find (options->image, options->tier, NULL) : NULL;

  /* A spare is no way past those in line. */
  if (image == NULL || lanes_admission_get_account (self->admission)->is_tight)
    return NULL;

  for (guint i = 0; i < self->spares->len; i++)
    {
      LanesSpare *spare = self->spares->pdata[i];
      gboolean is_current = g_strcmp0 (spare->image_id, image->id) == 0;

      if (spare->state != SPARE_READY || !is_shaped_like (spare, options, image))
        continue;
      move_out (spare, is_current ? SPARE_HELD : SPARE_LEAVING, REST_AFTER_USE);
      if (is_current)
        return spare;
    }
  return NULL;
}

void
lanes_spare_release (LanesSpare *self)
{
  move_out (self, self->link != NULL ? SPARE_LEAVING : SPARE_TAKEN, 0);
}

const char *
lanes_spare_get_id (LanesSpare *self)
{
  return self->id;
}

const LanesPlan *
lanes_spare_get_plan (LanesSpare *self)
{
  return self->place->plan;
}

LanesLink *
lanes_spare_take_link (LanesSpare *self)
{
  return steal_link (self);
}
