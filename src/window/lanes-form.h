/* A small dialog that asks for a few values and then does something with them, from a fiber:
 *
 *     g_autoptr (LanesForm) form = lanes_form_new (parent, _ ("Add a Host"), _ ("_Add"), NULL);
 *     GtkEditable *name = lanes_form_add_text (form, _ ("Name"), NULL);
 *
 *     while ((attempt = lanes_form_wait (form)) != NULL)
 *       add_host (attempt->client, name, attempt->cancellable, &attempt->error);
 *
 * It shows the work while that goes on, and stays open with what was typed if it fails.
 */
#pragma once

#include "lanes-work-bar.h"

#define LANES_TYPE_FORM (lanes_form_get_type ())
G_DECLARE_FINAL_TYPE (LanesForm, lanes_form, LANES, FORM, AdwWindow)

/* The caller owns a reference. @description is plain text, and may be NULL. */
LanesForm *
lanes_form_new (GtkWidget *parent, const char *title, const char *verb, const char *description);
void lanes_form_mark_destructive (LanesForm *self);

/* The form owns these rows. @text may be NULL. @choices are not translated here. */
GtkEditable *lanes_form_add_text (LanesForm *self, const char *title, const char *text);
GtkEditable *lanes_form_add_secret (LanesForm *self, const char *title);
GtkEditable *lanes_form_add_path (LanesForm *self, const char *title);
GtkSwitch *lanes_form_add_switch (LanesForm *self, const char *title, const char *subtitle);
AdwComboRow *lanes_form_add_choice (LanesForm *self, const char *title, const char *const *choices);

/* One try at what the form is for. Its connection is its own, so cancelling stops the daemon too.
 */
typedef struct
{
  LanesClient *client;
  GCancellable *cancellable;
  GError *error; /* for the caller to set */
} LanesAttempt;

/* Waits until the person confirms. NULL once the last attempt has left no error, and so closed the
 * form, or the person has closed it. The form owns the result. */
LANES_SUSPENDS LanesAttempt *lanes_form_wait (LanesForm *self);

LanesWorkBar *lanes_form_get_work_bar (LanesForm *self);

/* The text of @row without the spaces around it. */
char *lanes_form_dup_text (GtkEditable *row);

/* The same for a list, which spaces, commas or semicolons divide. */
GStrv lanes_form_dup_words (GtkEditable *row);
