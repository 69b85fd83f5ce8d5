#include "config.h"

#include "lanes-interfaces.h"

#include <glib/gi18n.h>

#include "lanes-error.h"

static void
allow (LanesBusApproval *bus,
       GDBusMethodInvocation *invocation,
       guint revision,
       const char *nick,
       GError **error,
       LanesApproval *approval)
{
  int scope;

  if (lanes_enum_parse (LANES_TYPE_SCOPE, nick, &scope, error) &&
      lanes_approval_allow (approval, revision, (LanesScope) scope, NULL, error))
    lanes_bus_approval_complete_allow (bus, invocation);
}

static void
deny (LanesBusApproval *bus,
      GDBusMethodInvocation *invocation,
      const char *note,
      GError **error,
      LanesApproval *approval)
{
  if (lanes_approval_deny (approval, *note != '\0' ? note : NULL, error))
    lanes_bus_approval_complete_deny (bus, invocation);
}

static void
answer (LanesBusApproval *bus,
        GDBusMethodInvocation *invocation,
        const char *text,
        GError **error,
        LanesApproval *approval)
{
  if (lanes_approval_get_card (approval)->action_class != LANES_CLASS_HELP)
    lanes_fail (error, LANES_ERROR_INVALID,
                _ ("That is not a request for help. Use “lanes approve” or “lanes deny”."));
  else if (lanes_approval_allow (approval, lanes_approval_get_revision (approval), LANES_SCOPE_ONCE,
                                 text, error))
    lanes_bus_approval_complete_answer (bus, invocation);
}

static const LanesBusMethod methods[] = {
  { "handle-allow", G_CALLBACK (allow) },
  { "handle-deny", G_CALLBACK (deny) },
  { "handle-answer", G_CALLBACK (answer) },
};

static void
update (LanesApproval *approval, LanesBusApproval *bus)
{
  const LanesCard *card = lanes_approval_get_card (approval);

  lanes_bus_approval_set_id (bus, lanes_approval_get_id (approval));
  lanes_bus_approval_set_lane (bus, lanes_approval_get_lane_name (approval));
  lanes_bus_approval_set_action_class (
      bus, lanes_enum_to_nick (LANES_TYPE_CLASS, (int) card->action_class));
  lanes_bus_approval_set_summary (bus, card->summary);
  lanes_bus_approval_set_url (bus, card->url);
  lanes_bus_approval_set_host (bus, card->host);
  lanes_bus_approval_set_domain (bus, card->domain);
  lanes_bus_approval_set_detail (bus, card->detail);
  lanes_bus_approval_set_untrusted (bus, card->untrusted);
  lanes_bus_approval_set_rule (bus, card->rule);
  lanes_bus_approval_set_widest_scope (
      bus, lanes_enum_to_nick (LANES_TYPE_SCOPE, (int) card->widest_scope));
  lanes_bus_approval_set_target (bus, g_variant_new ("(iiii)", card->target[0], card->target[1],
                                                     card->target[2], card->target[3]));
  lanes_bus_approval_set_created (bus, lanes_approval_get_created (approval));
  lanes_bus_approval_set_expires (bus, lanes_approval_get_expires (approval));
  lanes_bus_approval_set_revision (bus, lanes_approval_get_revision (approval));
  g_dbus_interface_skeleton_flush (G_DBUS_INTERFACE_SKELETON (bus));
}

void
lanes_approval_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *object, GObject *approval)
{
  g_autoptr (LanesBusApproval) bus = lanes_bus_approval_skeleton_new ();

  update (LANES_APPROVAL (approval), bus);
  g_signal_connect_object (approval, "changed", G_CALLBACK (update), bus, 0);
  lanes_bus_serve (G_DBUS_INTERFACE_SKELETON (bus), methods, G_N_ELEMENTS (methods), approval);
  lanes_bus_object_skeleton_set_approval (object, bus);
}
