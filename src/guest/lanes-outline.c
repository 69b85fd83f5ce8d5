#include "lanes-outline.h"

#include "lanes-text.h"

#define FIRST_SIZE 3000
#define OPENED_SIZE 8000
#define SHORT_TEXT 160
#define LONG_TEXT 4000
#define MAX_SIGNPOSTS 12
#define SIGNPOST_TEXT 50

typedef struct
{
  GPtrArray *items;
  GString *text;
  guint first;
  guint end;
  guint max_depth;
  gboolean is_opened;
  guint n_signposts;
} Outline;

static void
item_free (gpointer data)
{
  LanesItem *item = data;

  g_free (item->ref);
  g_free (item->role);
  g_free (item->name);
  g_free (item->detail);
  g_free (item);
}

GPtrArray *
lanes_items_new (void)
{
  return g_ptr_array_new_with_free_func (item_free);
}

LanesItem *
lanes_items_add (GPtrArray *items,
                 guint depth,
                 const char *ref,
                 const char *role,
                 const char *name,
                 const char *detail)
{
  LanesItem *item = g_new (LanesItem, 1);

  *item = (LanesItem){ depth, g_strdup (ref), g_strdup (role), g_strdup (name), g_strdup (detail) };
  g_ptr_array_add (items, item);
  return item;
}

gboolean
lanes_items_find (GPtrArray *items, const char *ref, guint *index)
{
  for (*index = 0; *index < items->len; (*index)++)
    if (g_str_equal (((LanesItem *) items->pdata[*index])->ref, ref))
      return TRUE;
  return FALSE;
}

static LanesItem *
item_at (Outline *self, guint index)
{
  return self->items->pdata[index];
}

static guint
end_of_branch (Outline *self, guint index)
{
  guint end = index + 1;

  while (end < self->items->len && item_at (self, end)->depth > item_at (self, index)->depth)
    end++;
  return end;
}

static guint
level_of (Outline *self, guint index)
{
  guint base = item_at (self, self->first)->depth;

  return MAX (item_at (self, index)->depth, base) - base;
}

/* Quoted, so that a page's words cannot pass for a line or a ref of the outline. */
static void
append_label (GString *text, const LanesItem *item, gsize max_chars)
{
  g_autofree char *line = lanes_text_line (item->name, max_chars);
  g_autoptr (GString) name = g_string_new (line);
  gboolean is_text = g_str_equal (item->role, "text");

  g_string_replace (name, "\\", "\\\\", 0);
  g_string_replace (name, "\"", "\\\"", 0);
  if (!is_text)
    g_string_append (text, item->role);
  if (name->len > 0)
    g_string_append_printf (text, "%s\"%s\"", is_text ? "" : " ", name->str);
}

/* Returns the index of the next item to consider. */
static guint
write_item (Outline *self, guint index)
{
  LanesItem *item = item_at (self, index);
  gsize max_chars = self->is_opened ? LONG_TEXT : SHORT_TEXT;
  g_autofree char *detail = lanes_text_line (item->detail, max_chars);
  guint end = end_of_branch (self, index);
  gboolean is_folded = level_of (self, index) + 1 >= self->max_depth && end > index + 1;
  gboolean is_cut = (gsize) g_utf8_strlen (item->name, -1) > max_chars;

  g_string_append_printf (self->text, "%*s", (int) level_of (self, index), "");
  append_label (self->text, item, max_chars);
  if (*detail)
    g_string_append_printf (self->text, " %s", detail);
  if (is_folded)
    g_string_append_printf (self->text, " (%u inside)", end - index - 1);
  if (item->is_control || is_cut || end > index + 1)
    g_string_append_printf (self->text, " [%s]", item->ref);
  g_string_append_c (self->text, '\n');
  return is_folded ? end : index + 1;
}

static gboolean
is_shown (Outline *self, guint index)
{
  return self->text->len < (self->is_opened ? OPENED_SIZE : FIRST_SIZE) &&
         (self->is_opened || item_at (self, index)->on_screen);
}

/* The first outline breaks what it leaves out at headings, which makes a table of contents. */
static gboolean
is_signpost (Outline *self, guint index)
{
  return !self->is_opened && self->n_signposts < MAX_SIGNPOSTS &&
         g_str_equal (item_at (self, index)->role, "heading");
}

static guint
write_gap (Outline *self, guint index)
{
  guint end = index + 1;

  self->n_signposts += is_signpost (self, index);
  while (end < self->end && !is_shown (self, end) && !is_signpost (self, end))
    end++;

  g_string_append_printf (self->text, "… %u more, from ", end - index);
  append_label (self->text, item_at (self, index), SIGNPOST_TEXT);
  g_string_append_printf (self->text, " [%s+]\n", item_at (self, index)->ref);
  return end;
}

char *
lanes_outline_write (GPtrArray *items, const char *ref, guint max_depth)
{
  Outline self = { items, NULL, 0, items->len, max_depth, ref != NULL };

  if (ref)
    {
      gboolean onwards = g_str_has_suffix (ref, "+");
      g_autofree char *own = g_strndup (ref, strlen (ref) - onwards);

      if (!lanes_items_find (items, own, &self.first))
        return NULL;
      if (!onwards)
        self.end = end_of_branch (&self, self.first);
    }

  self.text = g_string_new (NULL);
  for (guint index = self.first; index < self.end;)
    index = is_shown (&self, index) ? write_item (&self, index) : write_gap (&self, index);
  return g_string_free (self.text, FALSE);
}
