/* JSON values written as they look:
 *
 *     lanes_json_pack ("{type: 'text', text: %s, tags: [%d, true, %p]}", text, number, node)
 *
 * %s is a string, %d an int and %p a JsonNode, which is taken. A NULL leaves its member or element
 * out. Values never pass through the template, so they need no escaping.
 */
#pragma once

#include "lanes-json.h"

JsonNode *lanes_json_pack (const char *template, ...) G_GNUC_PRINTF (1, 2);

/* Appends the value to @array. */
void lanes_json_pack_into (JsonArray *array, const char *template, ...) G_GNUC_PRINTF (2, 3);

/* New nodes that share a container, for %p. NULL gives NULL. */
JsonNode *lanes_json_share_object (JsonObject *object);
JsonNode *lanes_json_share_array (JsonArray *array);
