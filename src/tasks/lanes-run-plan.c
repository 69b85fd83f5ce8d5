#include "config.h"

#include "lanes-run-plan.h"

#include "lanes-error.h"
#include "lanes-json.h"
#include "lanes-sheet.h"

#include <glib/gi18n.h>

#define VERSION 1

static void
free_task (gpointer data)
{
  LanesPlannedTask *task = data;

  g_free (task->text);
  g_strfreev (task->cells);
  g_strfreev (task->options);
  g_free (task->agent);
  g_free (task);
}

LanesRunPlan *
lanes_run_plan_new (void)
{
  LanesRunPlan *self = g_new0 (LanesRunPlan, 1);

  self->folder = g_get_current_dir ();
  self->options = lanes_options_new ();
  self->columns = g_strsplit ("task", ",", -1);
  self->tasks = g_ptr_array_new_with_free_func (free_task);
  return self;
}

void
lanes_run_plan_free (LanesRunPlan *self)
{
  g_free (self->agent);
  g_free (self->base_url);
  g_free (self->folder);
  g_free (self->out);
  g_clear_pointer (&self->options, lanes_options_free);
  g_strfreev (self->columns);
  g_ptr_array_unref (self->tasks);
  g_free (self);
}

LanesPlannedTask *
lanes_run_plan_add_task (LanesRunPlan *self, const char *text, GStrv cells)
{
  LanesPlannedTask *task = g_new0 (LanesPlannedTask, 1);

  task->text = g_strdup (text);
  task->cells = g_strdupv (cells != NULL ? cells : (char *[]){ task->text, NULL });
  task->options = g_new0 (char *, 1);
  g_ptr_array_add (self->tasks, task);
  return task;
}

void
lanes_planned_task_add_option (LanesPlannedTask *task, const char *name, const char *value)
{
  guint length = g_strv_length (task->options);

  task->options = g_renew (char *, task->options, length + 3);
  task->options[length] = g_strdup (name);
  task->options[length + 1] = g_strdup (value);
  task->options[length + 2] = NULL;
}

static gboolean
apply_options (LanesOptions *options, GStrv pairs, GError **error)
{
  for (; pairs[0] != NULL && pairs[1] != NULL; pairs += 2)
    if (!lanes_options_set (options, pairs[0], pairs[1], error))
      return FALSE;
  return TRUE;
}

LanesOptions *
lanes_run_plan_dup_options (const LanesRunPlan *self, const LanesPlannedTask *task, GError **error)
{
  g_autoptr (LanesOptions) options = lanes_options_copy (self->options);

  return apply_options (options, task->options, error) ? g_steal_pointer (&options) : NULL;
}

char *
lanes_run_plan_fill (const LanesRunPlan *self, const LanesPlannedTask *task, const char *text)
{
  GString *filled = g_string_new (NULL);

  while (*text != '\0')
    {
      gsize length = strcspn (text + 1, "{}") + 1;
      g_autofree char *name =
          *text == '{' && text[length] == '}' ? g_strndup (text + 1, length - 1) : NULL;
      int column = name != NULL && *name != '\0' ? lanes_column_find (self->columns, name) : -1;

      if (g_strcmp0 (name, "task") == 0 || column >= 0)
        {
          g_string_append (filled, g_str_equal (name, "task") ? task->text : task->cells[column]);
          length++;
        }
      else
        g_string_append_len (filled, text, (gssize) length);
      text += length;
    }
  return g_string_free (filled, FALSE);
}

char *
lanes_run_plan_to_json (const LanesRunPlan *self)
{
  g_autoptr (GVariant) options = g_variant_ref_sink (lanes_options_to_variant (self->options));
  g_autoptr (JsonObject) root = json_object_new ();
  const char *name, *value;
  JsonArray *array;
  GVariantIter iter;

  json_object_set_int_member (root, "version", VERSION);
  lanes_json_set_text (root, "agent", self->agent);
  lanes_json_set_text (root, "base_url", self->base_url);
  lanes_json_set_text (root, "folder", self->folder);
  lanes_json_set_text (root, "out", self->out);
  json_object_set_boolean_member (root, "keep", self->keep);
  json_object_set_boolean_member (root, "unattended", self->unattended);
  json_object_set_int_member (root, "grid", self->grid);
  json_object_set_int_member (root, "max_steps", self->max_steps);
  json_object_set_int_member (root, "max_seconds", self->max_seconds);
  json_object_set_int_member (root, "max_tokens", self->max_tokens);
  lanes_json_set_strings (root, "columns", (const char *const *) self->columns);

  array = lanes_json_add_array (root, "options");
  g_variant_iter_init (&iter, options);
  while (g_variant_iter_next (&iter, "(&s&s)", &name, &value))
    {
      if (g_str_equal (name, "secret"))
        continue;
      json_array_add_string_element (array, name);
      json_array_add_string_element (array, value);
    }

  array = lanes_json_add_array (root, "tasks");
  for (guint i = 0; i < self->tasks->len; i++)
    {
      const LanesPlannedTask *task = self->tasks->pdata[i];
      JsonObject *object = lanes_json_append_object (array);

      lanes_json_set_text (object, "text", task->text);
      lanes_json_set_strings (object, "cells", (const char *const *) task->cells);
      lanes_json_set_strings (object, "options", (const char *const *) task->options);
      lanes_json_set_text (object, "agent", task->agent);
    }
  return lanes_json_print_object (root);
}

static gboolean
read_task (LanesRunPlan *self, JsonObject *object, GError **error)
{
  const char *text = lanes_json_get_string (object, "text", "");
  g_auto (GStrv) cells = lanes_json_dup_strings (object, "cells");
  LanesPlannedTask *task;

  if (strlen (text) > LANES_MAX_TASK_BYTES)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("A task can be up to %u kB long. Shorten it."),
                       LANES_MAX_TASK_BYTES / 1024);
  if (g_strv_length (cells) != g_strv_length (self->columns))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("A task’s row does not match the run’s columns."));

  task = lanes_run_plan_add_task (self, text, cells);
  task->agent = g_strdup (lanes_json_get_string (object, "agent", NULL));
  g_strfreev (task->options);
  task->options = lanes_json_dup_strings (object, "options");
  return TRUE;
}

LanesRunPlan *
lanes_run_plan_new_from_json (const char *json, GError **error)
{
  g_autoptr (JsonObject) root = lanes_json_parse_object (json, -1, error);
  JsonArray *tasks = lanes_json_get_array (root, "tasks");
  guint n_tasks = lanes_json_count (tasks);
  g_autoptr (LanesRunPlan) self = lanes_run_plan_new ();
  g_auto (GStrv) options = NULL;

  if (root == NULL)
    return NULL;
  if (lanes_json_get_int (root, "version", 0) != VERSION)
    {
      lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                  _ ("This run comes from a newer version of Lanes. Use that version."));
      return NULL;
    }
  if (n_tasks == 0 || n_tasks > LANES_MAX_TASKS)
    {
      lanes_fail (error, LANES_ERROR_INVALID, _ ("A run needs from 1 to %u tasks."),
                  LANES_MAX_TASKS);
      return NULL;
    }

  g_free (self->folder);
  g_strfreev (self->columns);
  self->agent = g_strdup (lanes_json_get_string (root, "agent", ""));
  self->base_url = g_strdup (lanes_json_get_string (root, "base_url", NULL));
  self->folder = g_strdup (lanes_json_get_string (root, "folder", "/"));
  self->out = g_strdup (lanes_json_get_string (root, "out", NULL));
  self->keep = lanes_json_get_boolean (root, "keep", FALSE);
  self->unattended = lanes_json_get_boolean (root, "unattended", FALSE);
  self->grid = lanes_json_get_int (root, "grid", 0);
  self->max_steps = lanes_json_get_int (root, "max_steps", 0);
  self->max_seconds = lanes_json_get_int (root, "max_seconds", 0);
  self->max_tokens = lanes_json_get_int (root, "max_tokens", 0);
  self->columns = lanes_json_dup_strings (root, "columns");

  options = lanes_json_dup_strings (root, "options");
  if (!apply_options (self->options, options, error))
    return NULL;
  for (guint i = 0; i < n_tasks; i++)
    if (!read_task (self, lanes_json_object_at (tasks, i), error))
      return NULL;
  return g_steal_pointer (&self);
}

GStrv
lanes_run_plan_dup_environment (void)
{
  g_autoptr (GStrvBuilder) valid = g_strv_builder_new ();
  g_auto (GStrv) all = g_get_environ ();

  for (GStrv variable = all; *variable != NULL; variable++)
    if (g_utf8_validate (*variable, -1, NULL))
      g_strv_builder_add (valid, *variable);
  return g_strv_builder_end (valid);
}
