/* What a model is told of its own past when its conversation starts afresh.
 *
 * Old screenshots cannot be taken out of a conversation: that breaks the cache, and some models'
 * signatures. So a long task goes through several, each of which opens with these notes.
 */
#pragma once

#include "lanes-reply.h"

/* Ready for use when zeroed. */
typedef struct
{
  GQueue steps; /* only the last ones */
  GQueue messages;
  gsize step_bytes;
  gsize message_bytes;
} LanesNotes;

void lanes_notes_clear (LanesNotes *self);

/* The model's words, its calls and how they came out: at length if it has @not_seen that. */
void lanes_notes_add_reply (LanesNotes *self, const LanesReply *reply, gboolean not_seen);

/* Takes @line. */
void lanes_notes_add_step (LanesNotes *self, char *line);
void lanes_notes_add_message (LanesNotes *self, const char *message);

/* The first turn of a conversation about @task. */
char *lanes_notes_dup_opening (const LanesNotes *self, const char *task);
