/* One lane's secrets. The lane has placeholders; the values are here and in the requests sent on.
 */
#pragma once

#include "lanes-policy.h"
#include "lanes-request.h"

typedef struct _LanesSecrets LanesSecrets;

LanesSecrets *lanes_secrets_new (void);
void lanes_secrets_free (LanesSecrets *self);

/* @use must outlive @self. Its lifetime counts from the real time @since. */
gboolean lanes_secrets_add (LanesSecrets *self,
                            const LanesSecretUse *use,
                            const char *value,
                            gint64 since,
                            GError **error);

gboolean lanes_secrets_contain (LanesSecrets *self, const LanesSecretUse *use);

/* Whether @value can go into a header. */
gboolean lanes_secret_check_value (const char *name, const char *value, GError **error);

/* NAME=PLACEHOLDER for each secret. */
GStrv lanes_secrets_dup_environment (LanesSecrets *self);

/* Fills in the placeholders of @headers and @body, which are copies of those of @request, where
 * their entries say so. Only for a connection that nobody else can read. */
void lanes_secrets_fill (LanesSecrets *self,
                         const LanesRequest *request,
                         LanesPairs *headers,
                         GBytes **body);

/* The spellings in which @destination could send a secret back. NULL if it is given none. */
GStrv lanes_secrets_dup_spellings (LanesSecrets *self, const LanesDestination *destination);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesSecrets, lanes_secrets_free)
