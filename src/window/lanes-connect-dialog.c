#include "config.h"

#include "lanes-connect-dialog.h"

#include <glib/gi18n.h>

#include "lanes-paths.h"
#include "lanes-template.h"

struct _LanesConnectDialog
{
  AdwWindow parent_instance;

  AdwToastOverlay *toasts;
  AdwPreferencesGroup *group;
};

G_DEFINE_FINAL_TYPE (LanesConnectDialog, lanes_connect_dialog, ADW_TYPE_WINDOW)

static const struct
{
  const char *title;
  const char *before_command;
} clients[] = {
  { "Claude Code", "claude mcp add lanes -- " },
  { "Codex", "codex mcp add lanes -- " },
  { "Gemini CLI", "gemini mcp add lanes " },
  { N_ ("Any Other MCP Client"), "" },
};

static char *
quote_if_needed (const char *word)
{
  return strpbrk (word, " \t\n'\"\\$`&;|<>()*?[]{}#~!") != NULL ? g_shell_quote (word)
                                                                : g_strdup (word);
}

static char *
create_command (void)
{
  g_autofree char *path = lanes_program_path (LANES_PROGRAM_COMMAND);
  g_autofree char *on_path = g_find_program_in_path ("lanes");
  g_autofree char *program = quote_if_needed (g_strcmp0 (path, on_path) == 0 ? "lanes" : path);

  if (g_str_equal (lanes_instance_name (), "default"))
    return g_strdup_printf ("%s mcp", program);
  return g_strdup_printf ("env LANES_INSTANCE=%s %s mcp", lanes_instance_name (), program);
}

static void
copy (GtkWidget *widget, const char *name, GVariant *line)
{
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), g_variant_get_string (line, NULL));
  adw_toast_overlay_add_toast (LANES_CONNECT_DIALOG (widget)->toasts,
                               adw_toast_new (_ ("Copied to the clipboard")));
}

static GtkWidget *
create_row (const char *title, const char *line)
{
  g_autofree char *markup = g_markup_printf_escaped ("<tt>%s</tt>", line);
  g_autofree char *name = g_strdup_printf (_ ("Copy the Line for %s"), title);
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", title, "subtitle", markup, NULL);
  GtkWidget *button = gtk_button_new_from_icon_name ("edit-copy-symbolic");

  gtk_widget_set_valign (button, GTK_ALIGN_CENTER);
  gtk_widget_add_css_class (button, "flat");
  gtk_widget_set_tooltip_text (button, _ ("Copy"));
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "s", line);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "connect.copy");
  adw_action_row_add_suffix (row, button);
  return GTK_WIDGET (row);
}

static void
add_rows (LanesConnectDialog *self)
{
  g_autofree char *command = create_command ();

  for (gsize i = 0; i < G_N_ELEMENTS (clients); i++)
    {
      g_autofree char *line = g_strconcat (clients[i].before_command, command, NULL);

      adw_preferences_group_add (self->group, create_row (_ (clients[i].title), line));
    }
}

static void
lanes_connect_dialog_class_init (LanesConnectDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_install_action (widget_class, "connect.copy", "s", copy);

  lanes_template_install (widget_class, "connect-dialog");
  gtk_widget_class_bind_template_child (widget_class, LanesConnectDialog, toasts);
  gtk_widget_class_bind_template_child (widget_class, LanesConnectDialog, group);
}

static void
lanes_connect_dialog_init (LanesConnectDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  add_rows (self);
}
