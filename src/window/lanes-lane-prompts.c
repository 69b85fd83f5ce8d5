#include "config.h"

#include "lanes-lane-prompts.h"

#include <glib/gi18n.h>

#include "lanes-job.h"
#include "lanes-prompt.h"
#include "lanes-report.h"
#include "lanes-roster.h"
#include "lanes-units.h"

LANES_SUSPENDS static void
save_image (LanesLaneItem *item)
{
  const char *lane_name = lanes_lane_item_get_name (item);
  g_autofree char *suggestion = g_ascii_strdown (lane_name, -1);
  g_autofree char *name = lanes_prompt_ask_text (
      &(LanesPrompt){ .heading = _ ("Save as an Image?"),
                      .body = _ ("New lanes can start from it. It keeps this lane’s files and "
                                 "logins, so every agent that is given it can use them."),
                      .verb = _ ("_Save") },
      _ ("Name of the Image"), suggestion);
  g_autoptr (LanesClient) client = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *message = NULL;
  LanesBusImages *images;

  if (name == NULL)
    return;
  client = lanes_roster_dup_client (lanes_roster_get_default (), &error);
  if (client == NULL)
    {
      lanes_report_error (error);
      return;
    }
  images = lanes_bus_object_peek_images (lanes_client_get_root (client));
  message = g_strdup_printf (_ ("Saved the image “%s”"), name);
  lanes_bus_images_call_save (images, name, lane_name, NULL, LANES_AWAIT);
  lanes_report_outcome (images, lanes_await (), message);
}

void
lanes_prompt_save_image (LanesLaneItem *item)
{
  lanes_fiber_spawn_for (item, save_image);
}

LANES_SUSPENDS static void
show_variables (LanesLaneItem *item)
{
  LanesBusLane *lane = lanes_lane_item_get_lane (item);
  g_autoptr (GString) lines = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) variables = NULL;
  GtkWidget *label;

  lanes_bus_lane_call_open_port (lane, NULL, LANES_AWAIT);
  if (!lanes_bus_lane_call_open_port_finish (lane, &variables, lanes_await (), &error))
    {
      lanes_report_error (error);
      return;
    }
  for (guint i = 0; variables[i] != NULL; i++)
    g_string_append_printf (lines, "%sexport %s", i > 0 ? "\n" : "", variables[i]);

  label = g_object_new (GTK_TYPE_LABEL, "label", lines->str, "ellipsize", PANGO_ELLIPSIZE_END,
                        "xalign", 0.0, "css-classes", (const char *[]){ "variables", NULL }, NULL);
  if (!lanes_prompt_ask (
          &(LanesPrompt){ .heading = _ ("Connection Variables"),
                          .body = _ ("Paste them into a shell. Any program on this computer that "
                                     "has them can drive this lane as its agent."),
                          .verb = _ ("C_opy"),
                          .field = label }))
    return;
  gdk_clipboard_set_text (gdk_display_get_clipboard (gdk_display_get_default ()), lines->str);
  lanes_report_message (_ ("Copied to the clipboard"));
}

void
lanes_prompt_variables (LanesLaneItem *item)
{
  lanes_fiber_spawn_for (item, show_variables);
}

LANES_SUSPENDS static void
park_files (LanesLaneItem *item)
{
  if (lanes_prompt_ask (&(LanesPrompt){
          .heading = _ ("Park Its Files Only?"),
          .body = _ ("This frees all of the lane’s memory. Its files, cookies and tabs are kept. "
                     "Whatever is only on its screen, such as a half-typed form, is lost."),
          .verb = _ ("_Park"),
          .destructive = TRUE }))
    lanes_bus_lane_call_park (lanes_lane_item_get_lane (item), TRUE, NULL, lanes_report_call, NULL);
}

void
lanes_prompt_park_files (LanesLaneItem *item)
{
  lanes_fiber_spawn_for (item, park_files);
}

LANES_SUSPENDS static void
cold_boot (LanesLaneItem *item)
{
  if (lanes_prompt_ask (
          &(LanesPrompt){ .heading = _ ("Start from Its Files?"),
                          .body = _ ("The lane boots afresh from its disk. Its files are kept. The "
                                     "programs and windows that were saved with it are lost."),
                          .verb = _ ("_Start"),
                          .destructive = TRUE }))
    lanes_bus_lane_call_wake (lanes_lane_item_get_lane (item), TRUE, NULL, lanes_report_call, NULL);
}

void
lanes_prompt_cold_boot (LanesLaneItem *item)
{
  lanes_fiber_spawn_for (item, cold_boot);
}

LANES_SUSPENDS static void
give_memory (LanesLaneItem *item)
{
  g_autoptr (LanesBusClaim) claim = lanes_bus_object_get_claim (lanes_lane_item_get_object (item));
  g_autofree char *twice =
      lanes_size_format (2 * lanes_bus_lane_get_limit_bytes (lanes_lane_item_get_lane (item)));
  g_autofree char *size = lanes_prompt_ask_text (
      &(LanesPrompt){
          .heading = _ ("Give It More Memory"),
          .body = _ (
              "The most that the lane may use from now on. All of it is reserved in the budget."),
          .verb = _ ("_Give") },
      _ ("Memory"), twice);
  g_autoptr (GError) error = NULL;
  guint64 bytes;

  if (size == NULL || claim == NULL)
    return;
  if (lanes_size_parse (size, &bytes, &error))
    lanes_bus_claim_call_give_memory (claim, bytes, NULL, lanes_report_call, NULL);
  else
    lanes_report_error (error);
}

void
lanes_prompt_give_memory (LanesLaneItem *item)
{
  lanes_fiber_spawn_for (item, give_memory);
}

LANES_SUSPENDS static void
fork_lane (LanesLaneItem *item)
{
  g_autofree char *doing = g_strdup_printf (_ ("Forking “%s”…"), lanes_lane_item_get_name (item));
  g_autoptr (GtkWidget) spinner =
      g_object_ref_sink (gtk_spin_button_new_with_range (1, LANES_MAX_FORKS, 1));
  g_autofree char *message = NULL;
  const char *body =
      lanes_bus_lane_get_saves_memory (lanes_lane_item_get_lane (item))
          ? _ ("Each fork is a new lane with this one’s running programs, files and logins. How "
               "many?")
          : _ ("Each fork is a new lane with this one’s files, tabs and logins. How many?");
  guint count;

  gtk_widget_set_halign (spinner, GTK_ALIGN_CENTER);
  gtk_accessible_update_property (GTK_ACCESSIBLE (spinner), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Number of Forks"), -1);
  if (!lanes_prompt_ask (&(LanesPrompt){
          .heading = _ ("Fork the Lane"), .body = body, .verb = _ ("_Fork"), .field = spinner }))
    return;

  gtk_spin_button_update (GTK_SPIN_BUTTON (spinner));
  count = gtk_spin_button_get_value_as_int (GTK_SPIN_BUTTON (spinner));
  message = g_strdup_printf (ngettext ("Made %u fork", "Made %u forks", count), count);
  lanes_job_run (item, "Forks.Fork", g_variant_new ("(ua(ss))", count, NULL), doing, message);
}

void
lanes_prompt_fork (LanesLaneItem *item)
{
  lanes_fiber_spawn_for (item, fork_lane);
}

LANES_SUSPENDS static void
checkpoint (LanesLaneItem *item)
{
  g_autoptr (LanesBusForks) forks = lanes_bus_object_get_forks (lanes_lane_item_get_object (item));
  g_autofree char *doing =
      g_strdup_printf (_ ("Making a checkpoint of “%s”…"), lanes_lane_item_get_name (item));

  if (forks == NULL ||
      (lanes_bus_forks_get_checkpoint_time (forks) > 0 &&
       !lanes_prompt_ask (&(LanesPrompt){
           .heading = _ ("Replace the Checkpoint?"),
           .body =
               _ ("A lane has one checkpoint. It can no longer be rolled back to the earlier one."),
           .verb = _ ("_Replace"),
           .destructive = TRUE })))
    return;
  lanes_job_run (item, "Forks.Checkpoint", NULL, doing, _ ("Made a checkpoint"));
}

void
lanes_prompt_checkpoint (LanesLaneItem *item)
{
  lanes_fiber_spawn_for (item, checkpoint);
}

LANES_SUSPENDS static void
roll_back (LanesLaneItem *item)
{
  g_autoptr (LanesBusForks) forks = lanes_bus_object_get_forks (lanes_lane_item_get_object (item));
  g_autofree char *time = NULL;
  g_autofree char *body = NULL;

  g_object_get (item, "checkpoint", &time, NULL);
  body =
      g_strdup_printf (_ ("All that has changed since its checkpoint of %s is thrown away. What it "
                          "has sent to sites stays sent."),
                       time);
  if (forks == NULL || !lanes_prompt_ask (&(LanesPrompt){ .heading = _ ("Roll the Lane Back?"),
                                                          .body = body,
                                                          .verb = _ ("_Roll Back"),
                                                          .destructive = TRUE }))
    return;
  lanes_bus_forks_call_roll_back (forks, NULL, LANES_AWAIT);
  lanes_report_outcome (forks, lanes_await (), _ ("Rolled back"));
}

void
lanes_prompt_roll_back (LanesLaneItem *item)
{
  lanes_fiber_spawn_for (item, roll_back);
}
