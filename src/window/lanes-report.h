/* Telling the person how something that they asked for came out. */
#pragma once

#include <gtk/gtk.h>

/* The message of @error, made fit to show. */
char *lanes_report_describe (const GError *error);

/* A toast of plain text. */
void lanes_report_message (const char *message);

/* The same for an error. Says nothing of a cancellation. */
void lanes_report_error (const GError *error);

/* For a dialog, which says it in place. A NULL @error clears @label. */
void lanes_report_in_label (GtkLabel *label, const GError *error);

/* The callback for a call to the daemon whose only interesting outcome is a failure. */
void lanes_report_call (GObject *proxy, GAsyncResult *result, gpointer unused);

/* Finishes a call to the daemon. If it worked, says @message, which may be NULL. */
void lanes_report_outcome (gpointer proxy, GAsyncResult *result, const char *message);
