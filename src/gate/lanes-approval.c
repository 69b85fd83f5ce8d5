#include "config.h"

#include <glib/gi18n.h>

#include "lanes-approval-private.h"
#include "lanes-condition.h"
#include "lanes-error.h"
#include "lanes-text.h"
#include "lanes-token.h"

#define MAX_LINE 500
#define MAX_URL 2000
#define MAX_WORDS 4000
#define MAX_DETAIL 140000

struct _LanesApproval
{
  GObject parent_instance;
  char *id;
  char *lane_name;
  GStringChunk *texts;
  LanesCard card;
  guint revision;
  gint64 created;
  gint64 expires;
  guint timer;
  LanesAnswer answer;
  LanesScope scope;
  char *note;
  LanesCondition ended;
};

struct _LanesApprovals
{
  GObject parent_instance;
  GPtrArray *pending;
};

static guint changed_signal;

static void list_model_init (GListModelInterface *iface);

G_DEFINE_FINAL_TYPE (LanesApproval, lanes_approval, G_TYPE_OBJECT)
G_DEFINE_FINAL_TYPE_WITH_CODE (LanesApprovals,
                               lanes_approvals,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
lanes_approval_finalize (GObject *object)
{
  LanesApproval *self = LANES_APPROVAL (object);

  g_clear_handle_id (&self->timer, g_source_remove);
  g_string_chunk_free (self->texts);
  g_free (self->id);
  g_free (self->lane_name);
  g_free (self->note);
  G_OBJECT_CLASS (lanes_approval_parent_class)->finalize (object);
}

static void
lanes_approval_class_init (LanesApprovalClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_approval_finalize;
  changed_signal = g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void
lanes_approval_init (LanesApproval *self)
{
  self->id = lanes_token_new (4);
  self->texts = g_string_chunk_new (512);
  self->revision = 1;
  self->created = g_get_real_time ();
}

static void
end (LanesApproval *self, LanesAnswer answer, const char *note)
{
  if (self->answer != LANES_ANSWER_PENDING)
    return;
  self->answer = answer;
  self->note = note != NULL && *note != '\0' ? lanes_text_block (note, MAX_DETAIL) : NULL;
  lanes_condition_broadcast (&self->ended);
  g_signal_emit (self, changed_signal, 0);
}

static void
on_expired (gpointer data)
{
  LanesApproval *self = data;

  self->timer = 0;
  end (self, LANES_ANSWER_EXPIRED, NULL);
}

static const char *
keep (LanesApproval *self, char *(*clean) (const char *, gsize), const char *text, gsize max_chars)
{
  g_autofree char *safe = text ? clean (text, max_chars) : NULL;

  return safe ? g_string_chunk_insert (self->texts, safe) : NULL;
}

LanesApproval *
lanes_approval_new (const char *lane_name, const LanesCard *card, guint timeout)
{
  LanesApproval *self = g_object_new (LANES_TYPE_APPROVAL, NULL);

  self->lane_name = g_strdup (lane_name);
  self->card = *card;
  self->card.summary = keep (self, lanes_text_line, card->summary, MAX_LINE);
  self->card.url = keep (self, lanes_text_line, card->url, MAX_URL);
  self->card.host = keep (self, lanes_text_line, card->host, MAX_LINE);
  self->card.domain = keep (self, lanes_text_line, card->domain, MAX_LINE);
  self->card.detail = keep (self, lanes_text_block, card->detail, MAX_DETAIL);
  self->card.untrusted = keep (self, lanes_text_block, card->untrusted, MAX_WORDS);
  self->card.rule = keep (self, lanes_text_line, card->rule, MAX_LINE);
  self->expires = self->created + (gint64) timeout * G_USEC_PER_SEC;
  self->timer = g_timeout_add_once (MIN (timeout, G_MAXUINT / 1000) * 1000, on_expired, self);
  return self;
}

void
lanes_approval_amend (LanesApproval *self, const char *sentence)
{
  g_autofree char *summary = g_strjoin (" ", self->card.summary, sentence, NULL);

  self->card.summary = g_string_chunk_insert (self->texts, summary);
  self->revision++;
  g_signal_emit (self, changed_signal, 0);
}

const char *
lanes_approval_get_id (LanesApproval *self)
{
  return self->id;
}

const char *
lanes_approval_get_lane_name (LanesApproval *self)
{
  return self->lane_name;
}

const LanesCard *
lanes_approval_get_card (LanesApproval *self)
{
  return &self->card;
}

guint
lanes_approval_get_revision (LanesApproval *self)
{
  return self->revision;
}

gint64
lanes_approval_get_created (LanesApproval *self)
{
  return self->created;
}

gint64
lanes_approval_get_expires (LanesApproval *self)
{
  return self->expires;
}

LanesAnswer
lanes_approval_get_answer (LanesApproval *self)
{
  return self->answer;
}

LanesScope
lanes_approval_get_scope (LanesApproval *self)
{
  return self->scope;
}

const char *
lanes_approval_get_note (LanesApproval *self)
{
  return self->note;
}

static gboolean
check_pending (LanesApproval *self, GError **error)
{
  /* The timer stands still while the host sleeps. */
  if (g_get_real_time () > self->expires)
    end (self, LANES_ANSWER_EXPIRED, NULL);
  return self->answer == LANES_ANSWER_PENDING ||
         lanes_fail (error, LANES_ERROR_INVALID, _ ("The question %s is no longer open."),
                     self->id);
}

gboolean
lanes_approval_allow (LanesApproval *self,
                      guint revision,
                      LanesScope scope,
                      const char *note,
                      GError **error)
{
  if (!check_pending (self, error))
    return FALSE;
  if (revision != self->revision)
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("The question has changed. Read it again before you answer."));
  if (scope > self->card.widest_scope)
    return lanes_fail (error, LANES_ERROR_INVALID, "%s",
                       self->card.widest_scope == LANES_SCOPE_ONCE
                           ? _ ("This can be allowed only once.")
                           : _ ("This lane is not part of a run. Allow it once, or for the lane."));
  self->scope = scope;
  end (self, LANES_ANSWER_ALLOWED, note);
  return TRUE;
}

gboolean
lanes_approval_deny (LanesApproval *self, const char *note, GError **error)
{
  if (!check_pending (self, error))
    return FALSE;
  end (self, LANES_ANSWER_DENIED, note);
  return TRUE;
}

static GType
get_item_type (GListModel *model)
{
  return LANES_TYPE_APPROVAL;
}

static guint
get_n_items (GListModel *model)
{
  return LANES_APPROVALS (model)->pending->len;
}

static gpointer
get_item (GListModel *model, guint position)
{
  GPtrArray *pending = LANES_APPROVALS (model)->pending;

  return position < pending->len ? g_object_ref (pending->pdata[position]) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

static void
lanes_approvals_finalize (GObject *object)
{
  g_ptr_array_unref (LANES_APPROVALS (object)->pending);
  G_OBJECT_CLASS (lanes_approvals_parent_class)->finalize (object);
}

static void
lanes_approvals_class_init (LanesApprovalsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_approvals_finalize;
}

static void
lanes_approvals_init (LanesApprovals *self)
{
  self->pending = g_ptr_array_new_with_free_func (g_object_unref);
}

LanesApprovals *
lanes_approvals_new (void)
{
  return g_object_new (LANES_TYPE_APPROVALS, NULL);
}

static void
on_approval_changed (LanesApprovals *self, LanesApproval *approval)
{
  guint position;

  if (approval->answer == LANES_ANSWER_PENDING ||
      !g_ptr_array_find (self->pending, approval, &position))
    return;
  g_ptr_array_remove_index (self->pending, position);
  g_list_model_items_changed (G_LIST_MODEL (self), position, 1, 0);
}

void
lanes_approvals_end_overdue (LanesApprovals *self)
{
  for (guint i = self->pending->len; i-- > 0;)
    {
      g_autoptr (LanesApproval) approval = g_object_ref (self->pending->pdata[i]);

      check_pending (approval, NULL);
    }
}

void
lanes_approvals_present (LanesApprovals *self, LanesApproval *approval, GCancellable *cancellable)
{
  if (approval->answer == LANES_ANSWER_PENDING && !g_cancellable_is_cancelled (cancellable))
    {
      g_signal_connect_object (approval, "changed", G_CALLBACK (on_approval_changed), self,
                               G_CONNECT_SWAPPED | G_CONNECT_AFTER);
      g_ptr_array_add (self->pending, g_object_ref (approval));
      g_list_model_items_changed (G_LIST_MODEL (self), self->pending->len - 1, 0, 1);
    }
  if (approval->answer == LANES_ANSWER_PENDING)
    lanes_condition_wait (&approval->ended, cancellable, NULL);
  end (approval, LANES_ANSWER_WITHDRAWN, NULL);
}
