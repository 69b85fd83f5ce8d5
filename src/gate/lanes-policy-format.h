/* The keys of a policy file. Every error names the line and the key. */
#pragma once

#include "lanes-document.h"
#include "lanes-policy.h"

/* Checks the version, and gives the name of the policy that @document extends. */
gboolean
lanes_policy_format_read_head (LanesDocument *document, const char **parent, GError **error);

/* Adds the lists of @document to those of @policy, and replaces the settings that it gives. */
gboolean lanes_policy_format_apply (LanesDocument *document, LanesPolicy *policy, GError **error);
