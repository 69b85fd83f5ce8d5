/* A question in a message dialog over the window, asked from a fiber. */
#pragma once

#include <adwaita.h>

#include "lanes-fiber.h"

typedef struct
{
  const char *heading; /* plain text, as the body is */
  const char *body;
  const char *verb; /* of the button that agrees */
  gboolean destructive;
  GtkWidget *field; /* may be NULL */
} LanesPrompt;

/* FALSE if the person cancels, or another dialog takes its place. */
LANES_SUSPENDS gboolean lanes_prompt_ask (const LanesPrompt *prompt);

/* The same with an entry called @name as its field. NULL for a cancellation. */
LANES_SUSPENDS char *
lanes_prompt_ask_text (const LanesPrompt *prompt, const char *name, const char *suggestion);
