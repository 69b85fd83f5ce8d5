/* copy-in, diff, copy-out and verify. */
#include "config.h"

#include <glib/gi18n.h>

#include "lanes-commands.h"
#include "lanes-review-output.h"
#include "lanes-terminal.h"
#include "lanes-units.h"

typedef struct
{
  gboolean overwrite;
  gboolean delete;
  gboolean runnable;
} Consent;

static const char *const no_patterns[] = { NULL };

static GOptionEntry
exclude_entry (GStrv *exclude)
{
  return (GOptionEntry){ "exclude",
                         0,
                         0,
                         G_OPTION_ARG_STRING_ARRAY,
                         exclude,
                         N_ ("Leave out what matches this name or path; may be repeated"),
                         N_ ("PATTERN") };
}

static const char *const *
or_none (GStrv patterns)
{
  return patterns != NULL ? (const char *const *) patterns : no_patterns;
}

/* Keeps a slash at the end, and leaves “..” for the file system to decide. */
static char *
make_absolute (const char *path, GError **error)
{
  g_autofree char *folder = g_get_current_dir ();

  if (*path == '\0' || (*path != '/' && !g_utf8_validate (folder, -1, NULL)))
    {
      lanes_fail (error, LANES_ERROR_INVALID,
                  _ ("The path on this computer is empty, or not UTF-8."));
      return NULL;
    }

  return g_str_equal (path, ".") ? g_strdup (folder)
         : *path == '/'          ? g_strdup (path)
                                 : g_build_filename (folder, path, NULL);
}

static LANES_SUSPENDS LanesBusFiles *
dup_files (LanesInvocation *invocation, GError **error)
{
  return lanes_invocation_dup_interface (invocation, "Files", error);
}

static void
report_copy_in (const char *lane_root,
                guint count,
                guint64 bytes,
                GVariant *left_out,
                gboolean json)
{
  g_autoptr (JsonObject) report = json_object_new ();
  g_autofree char *size = lanes_size_format (bytes);
  const char *path, *reason;
  JsonArray *list;
  GVariantIter iter;

  lanes_json_set_text (report, "path", lane_root);
  json_object_set_int_member (report, "files", count);
  json_object_set_int_member (report, "bytes", (gint64) bytes);
  list = lanes_json_add_array (report, "left_out");

  g_variant_iter_init (&iter, left_out);
  while (g_variant_iter_next (&iter, "(&s&s)", &path, &reason))
    {
      JsonObject *file = lanes_json_append_object (list);

      lanes_json_set_text (file, "path", path);
      lanes_json_set_text (file, "reason", reason);
      if (!json)
        lanes_print_note (_ ("Left out %s: %s"), path, reason);
    }

  if (json)
    lanes_print_json (report);
  else
    lanes_print (ngettext ("Copied %u file (%s) to %s", "Copied %u files (%s) to %s", count), count,
                 size, lane_root);
}

gboolean
lanes_command_copy_in (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesBusFiles) files = NULL;
  g_autoptr (GVariant) left_out = NULL;
  g_autofree char *source = NULL;
  g_autofree char *lane_root = NULL;
  g_auto (GStrv) exclude = NULL;
  gboolean secrets = FALSE, overwrite = FALSE;
  guint count;
  guint64 bytes;
  const GOptionEntry entries[] = {
    exclude_entry (&exclude),
    { "include-secrets", 0, 0, G_OPTION_ARG_NONE, &secrets,
      N_ ("Also copy keys, credentials and .env files") },
    { "overwrite", 0, 0, G_OPTION_ARG_NONE, &overwrite,
      N_ ("Replace files that differ in the lane") },
    G_OPTION_ENTRY_NULL,
  };

  if (!lanes_invocation_parse (invocation, entries, NULL, error) ||
      (source = make_absolute (invocation->args[1], error)) == NULL ||
      (files = dup_files (invocation, error)) == NULL)
    return FALSE;

  lanes_bus_files_call_copy_in (files, source, invocation->n_args > 2 ? invocation->args[2] : "",
                                or_none (exclude), secrets, overwrite, invocation->cancellable,
                                LANES_AWAIT);
  if (!lanes_bus_files_call_copy_in_finish (files, &lane_root, &count, &bytes, &left_out,
                                            lanes_await (), error))
    return FALSE;

  report_copy_in (lane_root, count, bytes, left_out, invocation->json);
  return TRUE;
}

static LANES_SUSPENDS GVariant *
review (LanesInvocation *invocation,
        LanesBusFiles *files,
        const char *lane_path,
        const char *host_path,
        GStrv exclude,
        gboolean patches,
        GError **error)
{
  GVariant *changes = NULL;

  lanes_bus_files_call_review (files, lane_path, host_path, or_none (exclude), patches,
                               invocation->cancellable, LANES_AWAIT);
  lanes_bus_files_call_review_finish (files, &changes, lanes_await (), error);
  return changes;
}

/* The pairs of paths to compare: the one that was named, or else every copy. */
static LANES_SUSPENDS GVariant *
list_pairs (LanesInvocation *invocation, LanesBusFiles *files, GError **error)
{
  g_autoptr (GVariant) copies = NULL;

  if (invocation->n_args == 3)
    {
      g_autofree char *host_path = make_absolute (invocation->args[2], error);

      return host_path != NULL ? g_variant_ref_sink (g_variant_new_parsed (
                                     "[(%s, %s)]", invocation->args[1], host_path))
                               : NULL;
    }

  lanes_bus_files_call_list_copies (files, invocation->cancellable, LANES_AWAIT);
  if (lanes_bus_files_call_list_copies_finish (files, &copies, lanes_await (), error) &&
      g_variant_n_children (copies) == 0 && !invocation->json)
    lanes_print_note (_ ("Nothing has been copied into this lane. “lanes diff LANE SRC DEST” "
                         "compares any two paths."));
  return g_steal_pointer (&copies);
}

gboolean
lanes_command_diff (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesBusFiles) files = NULL;
  g_autoptr (GVariant) pairs = NULL;
  g_auto (GStrv) exclude = NULL;
  const char *lane_path, *host_path;
  gboolean summary = FALSE;
  GVariantIter iter;
  const GOptionEntry entries[] = {
    exclude_entry (&exclude),
    { "summary", 0, 0, G_OPTION_ARG_NONE, &summary,
      N_ ("List the files without their changed lines") },
    G_OPTION_ENTRY_NULL,
  };

  if (!lanes_invocation_parse (invocation, entries, NULL, error))
    return FALSE;
  if (invocation->n_args == 2)
    return lanes_invocation_refuse (
        invocation, _ ("Name both a path in the lane and one on this computer, or neither."),
        error);
  if ((files = dup_files (invocation, error)) == NULL ||
      (pairs = list_pairs (invocation, files, error)) == NULL)
    return FALSE;

  g_variant_iter_init (&iter, pairs);
  while (g_variant_iter_next (&iter, "(&s&s)", &lane_path, &host_path))
    {
      g_autoptr (GError) failure = NULL;
      g_autoptr (GVariant) changes =
          review (invocation, files, lane_path, host_path, exclude, !summary, &failure);

      /* One copy that the lane has removed does not hide the others. */
      if (changes == NULL && (g_variant_n_children (pairs) == 1 ||
                              lanes_error_classify (failure) != LANES_ERROR_INVALID))
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }

      if (changes == NULL)
        {
          lanes_print_error (failure);
          invocation->status = LANES_ERROR_FAILED;
        }
      else
        lanes_review_print (changes, lane_path, host_path, invocation->json);
    }

  return TRUE;
}

/* The tokens of the changes to make. @needed gets the consent that they need and lack. */
static GStrv
choose_changes (GVariant *changes, const Consent *given, Consent *needed, guint *kept)
{
  g_autoptr (GStrvBuilder) tokens = g_strv_builder_new ();

  for (gsize i = 0; i < g_variant_n_children (changes); i++)
    {
      g_autoptr (GVariant) change = g_variant_get_child_value (changes, i);
      const char *kind = lanes_review_get_text (change, "change");

      *kept += g_str_equal (kind, "deleted") && !given->delete;
      if (g_str_equal (kind, "skipped") || (g_str_equal (kind, "deleted") && !given->delete))
        continue;

      needed->overwrite |= !given->overwrite &&
                           (g_str_equal (kind, "modified") || lanes_review_is_conflict (change));
      needed->runnable |=
          !given->runnable && *lanes_review_get_text (change, "runs_on_host") != '\0';
      g_strv_builder_add (tokens, lanes_review_get_text (change, "token"));
    }

  return g_strv_builder_end (tokens);
}

static LANES_SUSPENDS gboolean
get_consent (LanesInvocation *invocation, const Consent *needed, GError **error)
{
  const char *options = !needed->runnable    ? "--overwrite"
                        : !needed->overwrite ? "--allow-runnable"
                                             : "--overwrite --allow-runnable";
  const char *prompt =
      needed->runnable ? _ ("Some of these files can run on this computer. Copy them all? [y/N] ")
                       : _ ("This replaces files on this computer. Copy them all? [y/N] ");

  if (!needed->overwrite && !needed->runnable)
    return TRUE;

  /* Only someone who has the review before their eyes is asked. */
  if (!invocation->json && isatty (STDOUT_FILENO) &&
      lanes_terminal_confirm (prompt, invocation->cancellable, NULL))
    return TRUE;

  return lanes_fail (
      error, LANES_ERROR_DENIED,
      _ ("Nothing was copied. Read the changes with “lanes diff”; to accept them, add %s."),
      options);
}

gboolean
lanes_command_copy_out (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesBusFiles) files = NULL;
  g_autoptr (GVariant) changes = NULL;
  g_autofree char *destination = NULL;
  g_auto (GStrv) exclude = NULL;
  g_auto (GStrv) tokens = NULL;
  Consent given = { 0 }, needed = { 0 };
  guint kept = 0;
  const GOptionEntry entries[] = {
    exclude_entry (&exclude),
    { "overwrite", 0, 0, G_OPTION_ARG_NONE, &given.overwrite,
      N_ ("Replace files on this computer without asking") },
    { "allow-runnable", 0, 0, G_OPTION_ARG_NONE, &given.runnable,
      N_ ("Copy files that can run on this computer without asking") },
    { "delete", 0, 0, G_OPTION_ARG_NONE, &given.delete,
      N_ ("Remove the files that were copied in and that the lane has removed") },
    G_OPTION_ENTRY_NULL,
  };

  if (!lanes_invocation_parse (invocation, entries, NULL, error) ||
      (destination = make_absolute (invocation->args[2], error)) == NULL ||
      (files = dup_files (invocation, error)) == NULL ||
      (changes = review (invocation, files, invocation->args[1], destination, exclude, FALSE,
                         error)) == NULL)
    return FALSE;

  lanes_review_print (changes, invocation->args[1], destination, invocation->json);
  tokens = choose_changes (changes, &given, &needed, &kept);
  if (!lanes_print_check (error) || !get_consent (invocation, &needed, error))
    return FALSE;

  if (tokens[0] != NULL)
    {
      lanes_bus_files_call_copy_out (files, invocation->args[1], destination, or_none (exclude),
                                     (const char *const *) tokens, invocation->cancellable,
                                     LANES_AWAIT);
      if (!lanes_bus_files_call_copy_out_finish (files, lanes_await (), error))
        return FALSE;
      lanes_print_note (ngettext ("Made %u change.", "Made %u changes.", g_strv_length (tokens)),
                        g_strv_length (tokens));
    }

  if (kept > 0)
    lanes_print_note (ngettext ("Kept %u file that the lane has removed; --delete removes it.",
                                "Kept %u files that the lane has removed; --delete removes them.",
                                kept),
                      kept);
  return TRUE;
}

gboolean
lanes_command_verify (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesBusFiles) files = NULL;
  g_autoptr (GVariant) findings = NULL;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error) ||
      (files = dup_files (invocation, error)) == NULL)
    return FALSE;

  lanes_bus_files_call_verify (files, invocation->cancellable, LANES_AWAIT);
  if (!lanes_bus_files_call_verify_finish (files, &findings, lanes_await (), error))
    return FALSE;

  if (!lanes_print_findings (findings, invocation->json))
    invocation->status = LANES_ERROR_FAILED;
  return TRUE;
}
