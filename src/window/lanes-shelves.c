#include "config.h"

#include "lanes-shelves.h"

#include <glib/gi18n.h>

#include "lanes-units.h"
#include "lanes-words.h"

void
lanes_attempt_call (LanesAttempt *attempt,
                    const char *interface,
                    const char *method,
                    GVariant *arguments)
{
  g_autofree char *member = g_strjoin (".", APP_ID, interface, method, NULL);
  GDBusProxy *fleet = G_DBUS_PROXY (lanes_client_get_fleet (attempt->client));
  g_autoptr (GVariant) reply G_GNUC_UNUSED = NULL;

  /* Any proxy of the root object can call all of its interfaces. */
  g_dbus_proxy_call (fleet, member, arguments, G_DBUS_CALL_FLAGS_NONE, G_MAXINT,
                     attempt->cancellable, LANES_AWAIT);
  reply = g_dbus_proxy_call_finish (fleet, lanes_await (), &attempt->error);
}

void
lanes_ask_to_remove (GtkWidget *shelf,
                     const char *interface,
                     const char *name,
                     const char *consequence)
{
  g_autofree char *title = g_strdup_printf (_ ("Remove “%s”?"), name);
  g_autoptr (LanesForm) form = lanes_form_new (shelf, title, _ ("_Remove"), consequence);
  LanesAttempt *attempt;

  lanes_form_mark_destructive (form);
  while ((attempt = lanes_form_wait (form)) != NULL)
    lanes_attempt_call (attempt, interface, "Remove", g_variant_new ("(s)", name));
}

void
lanes_ask_for_size (GtkWidget *shelf, const LanesSizeQuestion *question)
{
  g_autofree char *present = lanes_size_format (question->bytes);
  g_autoptr (LanesForm) form =
      lanes_form_new (shelf, question->title, _ ("_Set"), question->description);
  GtkEditable *size = lanes_form_add_text (form, _ ("Size, such as 4 GB"), present);
  LanesAttempt *attempt;
  guint64 bytes;

  while ((attempt = lanes_form_wait (form)) != NULL)
    if (lanes_size_parse (gtk_editable_get_text (size), &bytes, &attempt->error))
      lanes_attempt_call (attempt, question->interface, question->method,
                          question->name != NULL ? g_variant_new ("(st)", question->name, bytes)
                                                 : g_variant_new ("(t)", bytes));
}

AdwComboRow *
lanes_ask_for_tier (LanesForm *form)
{
  const char *tiers[] = { lanes_tier_get_title (LANES_TIER_CONTAINER),
                          lanes_tier_get_title (LANES_TIER_MICROVM),
                          lanes_tier_get_title (LANES_TIER_VM), NULL };

  return lanes_form_add_choice (form, _ ("Tier"), tiers);
}
