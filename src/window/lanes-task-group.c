#include "config.h"

#include "lanes-task-group.h"

#include <glib/gi18n.h>

#include "lanes-chooser.h"
#include "lanes-error.h"
#include "lanes-form.h"
#include "lanes-report.h"
#include "lanes-task-file.h"
#include "lanes-template.h"
#include "lanes-text.h"

#define PREVIEW_TASKS 3
#define PREVIEW_CHARS 80

static const struct
{
  const char *prefix;
  const char *title;
  const char *argument;
  const char *key_variable; /* for a model */
} agents[] = {
  { NULL, N_ ("None Yet"), "" },
  { "anthropic", N_ ("Anthropic"), N_ ("Model"), "ANTHROPIC_API_KEY" },
  { "openai", N_ ("OpenAI"), N_ ("Model"), "OPENAI_API_KEY" },
  { "gemini", N_ ("Gemini"), N_ ("Model"), "GEMINI_API_KEY" },
  { "compatible", N_ ("Ollama or Similar"), N_ ("Model"), "COMPATIBLE_API_KEY" },
  { "script", N_ ("Script"), N_ ("Path of the script") },
  { "command", N_ ("Program on This Computer"), N_ ("Command") },
  { "inside", N_ ("Program in the Lane"), N_ ("Command") },
};

struct _LanesTaskGroup
{
  AdwPreferencesGroup parent_instance;

  AdwComboRow *agent;
  GtkEditable *argument;
  GtkEditable *base_url;
  GtkEditable *key;
  GtkLabel *tasks_title;
  GtkTextBuffer *tasks;
  AdwActionRow *file_row;
  GtkWidget *forget_button;

  char *file_name;
  GBytes *file_contents;
};

G_DEFINE_FINAL_TYPE (LanesTaskGroup, lanes_task_group, ADW_TYPE_PREFERENCES_GROUP)

static guint changed_signal;

static gboolean
has_agent (LanesTaskGroup *self, guint selected)
{
  return selected < G_N_ELEMENTS (agents) && agents[selected].prefix != NULL;
}

gboolean
lanes_task_group_has_agent (LanesTaskGroup *self)
{
  return has_agent (self, adw_combo_row_get_selected (self->agent));
}

/* NULL if the row is hidden or empty. */
static char *
dup_entry (GtkEditable *row)
{
  g_autofree char *text = lanes_form_dup_text (row);

  return gtk_widget_get_visible (GTK_WIDGET (row)) && *text != '\0' ? g_steal_pointer (&text)
                                                                    : NULL;
}

static gboolean
add_tasks (LanesTaskGroup *self, LanesRunPlan *plan, GStrvBuilder *notes, GError **error)
{
  g_autofree char *typed = NULL;
  g_autoptr (GBytes) lines = NULL;

  g_object_get (self->tasks, "text", &typed, NULL);
  g_strstrip (typed);
  if (self->file_contents != NULL)
    return lanes_task_file_parse (
        &(LanesTaskFile){ .name = self->file_name, .pattern = *typed != '\0' ? typed : NULL },
        self->file_contents, plan, notes, error);
  if (*typed == '\0')
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("Write a task, or choose a file of tasks."));
  lines = g_bytes_new (typed, strlen (typed));
  return lanes_task_file_parse (&(LanesTaskFile){ .name = "tasks.txt" }, lines, plan, notes, error);
}

static void
show_preview (LanesTaskGroup *self, const LanesRunPlan *plan, GStrvBuilder *notes)
{
  g_autoptr (GString) text = g_string_new (self->file_name);
  g_auto (GStrv) sentences = g_strv_builder_end (notes);
  g_autofree char *shown = NULL;
  g_autofree char *markup = NULL;

  for (guint i = 0; sentences[i] != NULL; i++)
    g_string_append_printf (text, "\n%s", sentences[i]);
  for (guint i = 0; i < MIN (PREVIEW_TASKS, plan->tasks->len); i++)
    {
      g_autofree char *line =
          lanes_text_line (((LanesPlannedTask *) plan->tasks->pdata[i])->text, PREVIEW_CHARS);

      g_string_append_printf (text, "\n%u. %s", i + 1, line);
    }
  if (plan->tasks->len > PREVIEW_TASKS)
    g_string_append_printf (
        g_string_append_c (text, '\n'),
        ngettext ("and %u more", "and %u more", plan->tasks->len - PREVIEW_TASKS),
        plan->tasks->len - PREVIEW_TASKS);
  shown = lanes_text_block (text->str, 1000);
  markup = g_markup_escape_text (shown, -1);
  adw_action_row_set_subtitle (self->file_row, markup);
}

LanesRunPlan *
lanes_task_group_dup_plan (LanesTaskGroup *self, GError **error)
{
  g_autoptr (LanesRunPlan) plan = lanes_run_plan_new ();
  g_autoptr (GStrvBuilder) notes = g_strv_builder_new ();
  g_autofree char *argument = dup_entry (self->argument);
  gboolean has_tasks = add_tasks (self, plan, notes, error);

  if (self->file_contents != NULL)
    show_preview (self, plan, notes);
  if (!has_tasks)
    return NULL;
  if (argument == NULL)
    {
      lanes_fail (error, LANES_ERROR_INVALID, _ ("Fill in “%s”."),
                  adw_preferences_row_get_title (ADW_PREFERENCES_ROW (self->argument)));
      return NULL;
    }
  plan->agent =
      g_strconcat (agents[adw_combo_row_get_selected (self->agent)].prefix, ":", argument, NULL);
  plan->base_url = dup_entry (self->base_url);
  return g_steal_pointer (&plan);
}

GStrv
lanes_task_group_dup_environment (LanesTaskGroup *self)
{
  g_autofree char *key = dup_entry (self->key);
  GStrv environment = lanes_run_plan_dup_environment ();

  if (key == NULL)
    return environment;
  return g_environ_setenv (
      environment, agents[adw_combo_row_get_selected (self->agent)].key_variable, key, TRUE);
}

static void
emit_changed (LanesTaskGroup *self)
{
  g_signal_emit (self, changed_signal, 0);
}

static void
on_agent_changed (LanesTaskGroup *self)
{
  guint selected = adw_combo_row_get_selected (self->agent);

  if (has_agent (self, selected))
    adw_preferences_row_set_title (ADW_PREFERENCES_ROW (self->argument),
                                   _ (agents[selected].argument));
  gtk_widget_set_visible (GTK_WIDGET (self->base_url), agents[selected].key_variable != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->key), agents[selected].key_variable != NULL);

  /* One provider's key must never go to another. */
  gtk_editable_set_text (self->key, "");
  emit_changed (self);
}

/* Takes both. */
static void
set_file (LanesTaskGroup *self, char *name, GBytes *contents)
{
  g_clear_pointer (&self->file_name, g_free);
  g_clear_pointer (&self->file_contents, g_bytes_unref);
  self->file_name = name;
  self->file_contents = contents;
  gtk_widget_set_visible (self->forget_button, contents != NULL);
  gtk_label_set_text (
      self->tasks_title,
      contents != NULL ? _ ("A task with {column} places to fill, if the file has no column “task”")
                       : _ ("Tasks, one on each line"));
  adw_action_row_set_subtitle (self->file_row, _ ("Plain text, CSV or JSON Lines"));
  emit_changed (self);
}

/* One byte past the limit is enough for the parser to refuse it. */
LANES_SUSPENDS static GBytes *
read_file (GFile *file, GError **error)
{
  g_autofree char *contents = g_malloc (LANES_MAX_TASK_FILE_BYTES + 1);
  g_autoptr (GFileInputStream) stream = NULL;
  gsize length;

  g_file_read_async (file, G_PRIORITY_DEFAULT, NULL, LANES_AWAIT);
  stream = g_file_read_finish (file, lanes_await (), error);
  if (stream == NULL)
    return NULL;
  g_input_stream_read_all_async (G_INPUT_STREAM (stream), contents, LANES_MAX_TASK_FILE_BYTES + 1,
                                 G_PRIORITY_DEFAULT, NULL, LANES_AWAIT);
  if (!g_input_stream_read_all_finish (G_INPUT_STREAM (stream), lanes_await (), &length, error))
    return NULL;
  return g_bytes_new (contents, length);
}

LANES_SUSPENDS static void
choose (LanesTaskGroup *self)
{
  g_autoptr (GFile) file = lanes_choose_file (GTK_WIDGET (self), GTK_FILE_CHOOSER_ACTION_OPEN,
                                              _ ("Choose a File of Tasks"), NULL);
  g_autoptr (GError) error = NULL;
  GBytes *contents = file != NULL ? read_file (file, &error) : NULL;

  if (contents != NULL)
    set_file (self, g_file_get_basename (file), contents);
  else if (error != NULL)
    lanes_report_error (error);
}

static void
on_choose_clicked (LanesTaskGroup *self)
{
  lanes_fiber_spawn_for (self, choose);
}

static void
on_forget_clicked (LanesTaskGroup *self)
{
  set_file (self, NULL, NULL);
}

static void
offer_agents (LanesTaskGroup *self)
{
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (agents); i++)
    gtk_string_list_append (titles, _ (agents[i].title));
  adw_combo_row_set_model (self->agent, G_LIST_MODEL (titles));
}

static void
lanes_task_group_dispose (GObject *object)
{
  LanesTaskGroup *self = LANES_TASK_GROUP (object);

  g_clear_pointer (&self->file_name, g_free);
  g_clear_pointer (&self->file_contents, g_bytes_unref);

  G_OBJECT_CLASS (lanes_task_group_parent_class)->dispose (object);
}

static void
lanes_task_group_class_init (LanesTaskGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = lanes_task_group_dispose;
  changed_signal = g_signal_new ("changed", LANES_TYPE_TASK_GROUP, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);

  lanes_template_install (widget_class, "task-group");
  gtk_widget_class_bind_template_child (widget_class, LanesTaskGroup, agent);
  gtk_widget_class_bind_template_child (widget_class, LanesTaskGroup, argument);
  gtk_widget_class_bind_template_child (widget_class, LanesTaskGroup, base_url);
  gtk_widget_class_bind_template_child (widget_class, LanesTaskGroup, key);
  gtk_widget_class_bind_template_child (widget_class, LanesTaskGroup, tasks_title);
  gtk_widget_class_bind_template_child (widget_class, LanesTaskGroup, tasks);
  gtk_widget_class_bind_template_child (widget_class, LanesTaskGroup, file_row);
  gtk_widget_class_bind_template_child (widget_class, LanesTaskGroup, forget_button);
  gtk_widget_class_bind_template_callback (widget_class, has_agent);
  gtk_widget_class_bind_template_callback (widget_class, emit_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_agent_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_choose_clicked);
  gtk_widget_class_bind_template_callback (widget_class, on_forget_clicked);
}

static void
lanes_task_group_init (LanesTaskGroup *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  offer_agents (self);
  on_agent_changed (self);
  set_file (self, NULL, NULL);
}
