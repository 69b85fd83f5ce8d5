#include "config.h"

#include "lanes-options.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-text.h"
#include "lanes-units.h"

#define MAX_NAME 40
#define MAX_VALUE 4096
#define MAX_LIST 1000
#define MAX_CPUS 1024
#define MIN_SIZE (32 * LANES_MB)
#define MIN_SCREEN 200
#define MAX_SCREEN 4096

typedef enum
{
  FORM_NAME,
  FORM_TEXT,
  FORM_POLICY,
  FORM_TIER,
  FORM_KIND,
  FORM_TEXTS,
  FORM_PATHS,
  FORM_SIZE,
  FORM_CPUS,
  FORM_SCREEN,
  FORM_DURATION,
  FORM_BOOT,
} Form;

typedef struct
{
  const char *name;
  Form form;
  gsize offset;
  const char *placeholder;
  const char *description;
} Option;

#define FIELD(member) offsetof (LanesOptions, member)

static const Option table[] = {
  { "name", FORM_NAME, FIELD (name) },
  { "tier", FORM_TIER, FIELD (tier), N_ ("TIER"), N_ ("container (the default), microvm or vm") },
  { "kind", FORM_KIND, FIELD (kind), N_ ("KIND"), N_ ("desktop (the default), browser or shell") },
  { "image", FORM_TEXT, FIELD (image), N_ ("NAME"), N_ ("The image to start from") },
  { "from", FORM_TEXT, FIELD (from), N_ ("LANE"), N_ ("Start as a fork of this lane") },
  { "share", FORM_NAME, FIELD (share), N_ ("GROUP"),
    N_ ("Share one microVM with the lanes of this group") },
  { "policy", FORM_POLICY, FIELD (policy), N_ ("NAME|FILE"), N_ ("What the lane may do") },
  { "allow", FORM_TEXTS, FIELD (allow), N_ ("HOST"), N_ ("Allow a destination") },
  { "map", FORM_TEXTS, FIELD (map), N_ ("HOST=ADDRESS:PORT"), N_ ("Say where a name lives") },
  { "trust-ca", FORM_PATHS, FIELD (trust_ca), N_ ("FILE"),
    N_ ("Trust servers signed by this authority") },
  { "secret", FORM_TEXTS, FIELD (secrets) },
  { "memory", FORM_SIZE, FIELD (memory), N_ ("SIZE"), N_ ("The memory cap, all of it reserved") },
  { "cpus", FORM_CPUS, FIELD (cpus), N_ ("N"), N_ ("How many processors") },
  { "disk", FORM_SIZE, FIELD (disk), N_ ("SIZE"), N_ ("How much the lane may write to its disk") },
  { "boot", FORM_BOOT, FIELD (boots_cold), N_ ("HOW"),
    N_ ("How a microVM starts: snapshot (the default) or cold") },
  { "size", FORM_SCREEN, FIELD (width), N_ ("WxH"), N_ ("The screen’s size (1280x800)") },
  { "on", FORM_NAME, FIELD (on), N_ ("HOST"), N_ ("A host to run on, or “any” to spill over") },
  { "ask-timeout", FORM_DURATION, FIELD (ask_timeout), N_ ("TIME"),
    N_ ("How long a question waits for you (30m)") },
};

gboolean
lanes_name_is_valid (const char *name)
{
  gsize length = strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.");

  return g_ascii_isalnum (name[0]) && name[length] == '\0' && length <= MAX_NAME;
}

LanesOptions *
lanes_options_new (void)
{
  LanesOptions *self = g_new (LanesOptions, 1);

  *self = (LanesOptions){
    .allow = g_new0 (char *, 1),
    .map = g_new0 (char *, 1),
    .trust_ca = g_new0 (char *, 1),
    .secrets = g_new0 (char *, 1),
    .width = 1280,
    .height = 800,
    .ask_timeout = 30 * 60,
  };
  return self;
}

LanesOptions *
lanes_options_copy (const LanesOptions *self)
{
  LanesOptions *copy = g_memdup2 (self, sizeof *self);

  copy->name = g_strdup (self->name);
  copy->image = g_strdup (self->image);
  copy->policy = g_strdup (self->policy);
  copy->from = g_strdup (self->from);
  copy->share = g_strdup (self->share);
  copy->on = g_strdup (self->on);
  copy->allow = g_strdupv (self->allow);
  copy->map = g_strdupv (self->map);
  copy->trust_ca = g_strdupv (self->trust_ca);
  copy->secrets = g_strdupv (self->secrets);
  return copy;
}

void
lanes_options_free (LanesOptions *self)
{
  g_free (self->name);
  g_free (self->image);
  g_free (self->policy);
  g_free (self->from);
  g_free (self->share);
  g_free (self->on);
  g_strfreev (self->allow);
  g_strfreev (self->map);
  g_strfreev (self->trust_ca);
  g_strfreev (self->secrets);
  g_free (self);
}

static gboolean
take_text (char **field, char *text)
{
  g_free (*field);
  *field = text;
  return TRUE;
}

static gboolean
take_item (GStrv *list, char *item, GError **error)
{
  guint length = g_strv_length (*list);

  if (length == MAX_LIST)
    {
      g_free (item);
      return lanes_fail (error, LANES_ERROR_INVALID, _ ("Give it at most %d times."), MAX_LIST);
    }
  *list = g_renew (char *, *list, length + 2);
  (*list)[length] = item;
  (*list)[length + 1] = NULL;
  return TRUE;
}

static gboolean
parse_size (const char *value, guint64 *field, GError **error)
{
  guint64 bytes;

  if (!lanes_size_parse (value, &bytes, error))
    return FALSE;
  if (bytes < MIN_SIZE)
    return lanes_fail (
        error, LANES_ERROR_INVALID,
        _ ("That is less than 32 MB. Write a size with its unit, such as 512M or 2G."));
  *field = bytes;
  return TRUE;
}

static gboolean
parse_number (const char *value, guint min, guint max, guint *field)
{
  guint64 number;

  if (!g_ascii_string_to_unsigned (value, 10, min, max, &number, NULL))
    return FALSE;
  *field = (guint) number;
  return TRUE;
}

static gboolean
parse_screen (LanesOptions *self, const char *value, GError **error)
{
  g_auto (GStrv) sides = g_regex_split_simple (" *(?:[xX]|×) *", value, 0, 0);

  if (g_strv_length (sides) == 2 && parse_number (sides[0], MIN_SCREEN, MAX_SCREEN, &self->width) &&
      parse_number (sides[1], MIN_SCREEN, MAX_SCREEN, &self->height))
    return TRUE;
  return lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("Write a width and a height from %d to %d, such as 1280x800."), MIN_SCREEN,
                     MAX_SCREEN);
}

static gboolean
parse_value (LanesOptions *self, const Option *option, const char *value, GError **error)
{
  void *field = G_STRUCT_MEMBER_P (self, option->offset);

  if (*value == '\0' || strlen (value) > MAX_VALUE || !g_utf8_validate (value, -1, NULL))
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("Give a value of 1 to %d bytes of UTF-8."),
                       MAX_VALUE);

  switch (option->form)
    {
    case FORM_NAME:
      if (!lanes_name_is_valid (value))
        return lanes_fail (error, LANES_ERROR_INVALID,
                           _ ("A name is 1 to 40 letters, digits, “-”, “_” and “.”, and starts "
                              "with a letter or digit."));
      return take_text (field, g_strdup (value));
    case FORM_TEXT:
      return take_text (field, g_strdup (value));
    case FORM_POLICY:
      /* A bare word is a name, so that a file in the working folder never stands in for a built-in.
       */
      return take_text (field, strpbrk (value, "/.") != NULL ? g_canonicalize_filename (value, NULL)
                                                             : g_strdup (value));
    case FORM_TIER:
      return lanes_enum_parse (LANES_TYPE_TIER, value, field, error);
    case FORM_KIND:
      return lanes_enum_parse (LANES_TYPE_KIND, value, field, error);
    case FORM_TEXTS:
      return take_item (field, g_strdup (value), error);
    case FORM_PATHS:
      return take_item (field, g_canonicalize_filename (value, NULL), error);
    case FORM_SIZE:
      return parse_size (value, field, error);
    case FORM_CPUS:
      return parse_number (value, 1, MAX_CPUS, field) ||
             lanes_fail (error, LANES_ERROR_INVALID, _ ("Write a whole number from 1 to %d."),
                         MAX_CPUS);
    case FORM_SCREEN:
      return parse_screen (self, value, error);
    case FORM_DURATION:
      return lanes_duration_parse (value, field, error);
    case FORM_BOOT:
      self->boots_cold = g_str_equal (value, "cold");
      return self->boots_cold || g_str_equal (value, "snapshot") ||
             lanes_fail (error, LANES_ERROR_INVALID, _ ("Write “snapshot” or “cold”."));
    }
  g_assert_not_reached ();
}

gboolean
lanes_options_set (LanesOptions *self, const char *name, const char *value, GError **error)
{
  g_autofree char *shown = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (table); i++)
    {
      if (!g_str_equal (name, table[i].name))
        continue;
      if (!parse_value (self, &table[i], value, error))
        {
          g_prefix_error (error, "--%s: ", name);
          return FALSE;
        }

      /* A group lives in a microVM, so nobody needs to say both. */
      if (g_str_equal (name, "share") && self->tier == LANES_TIER_CONTAINER)
        self->tier = LANES_TIER_MICROVM;
      return TRUE;
    }

  shown = lanes_text_line (name, 40);
  return lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("“%s” is not a lane option. See “lanes new --help”."), shown);
}

static gboolean
on_flag (const char *flag, const char *value, LanesOptions *self, GError **error)
{
  return lanes_options_set (self, flag + strlen ("--"), value, error);
}

GOptionGroup *
lanes_options_create_group (LanesOptions *self)
{
  GOptionGroup *group = g_option_group_new ("lane", _ ("Lane Options:"),
                                            _ ("Show the options of a lane"), self, NULL);

  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  for (gsize i = 0; i < G_N_ELEMENTS (table); i++)
    {
      const GOptionEntry entries[] = {
        { table[i].name, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_flag,
          table[i].description, table[i].placeholder },
        G_OPTION_ENTRY_NULL,
      };

      if (table[i].description != NULL)
        g_option_group_add_entries (group, entries);
    }
  return group;
}

/* Adds the text of each value that @option has in @self. */
static void
print_values (const LanesOptions *self, const Option *option, GPtrArray *values)
{
  const void *field = G_STRUCT_MEMBER_P (self, option->offset);

  switch (option->form)
    {
    case FORM_NAME:
    case FORM_TEXT:
    case FORM_POLICY:
      if (*(char *const *) field != NULL)
        g_ptr_array_add (values, g_strdup (*(char *const *) field));
      break;
    case FORM_TIER:
      g_ptr_array_add (values, g_strdup (lanes_enum_to_nick (LANES_TYPE_TIER, (int) self->tier)));
      break;
    case FORM_KIND:
      g_ptr_array_add (values, g_strdup (lanes_enum_to_nick (LANES_TYPE_KIND, (int) self->kind)));
      break;
    case FORM_TEXTS:
    case FORM_PATHS:
      for (GStrv item = *(const GStrv *) field; *item != NULL; item++)
        g_ptr_array_add (values, g_strdup (*item));
      break;
    case FORM_SIZE:
      if (*(const guint64 *) field != 0)
        g_ptr_array_add (values, g_strdup_printf ("%" G_GUINT64_FORMAT, *(const guint64 *) field));
      break;
    case FORM_CPUS:
    case FORM_DURATION:
      if (*(const guint *) field != 0)
        g_ptr_array_add (values, g_strdup_printf ("%u", *(const guint *) field));
      break;
    case FORM_SCREEN:
      g_ptr_array_add (values, g_strdup_printf ("%ux%u", self->width, self->height));
      break;
    case FORM_BOOT:
      if (self->boots_cold)
        g_ptr_array_add (values, g_strdup ("cold"));
      break;
    }
}

GVariant *
lanes_options_to_variant (const LanesOptions *self)
{
  GVariantBuilder builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(ss)"));

  for (gsize i = 0; i < G_N_ELEMENTS (table); i++)
    {
      g_autoptr (GPtrArray) values = g_ptr_array_new_with_free_func (g_free);

      print_values (self, &table[i], values);
      for (guint j = 0; j < values->len; j++)
        g_variant_builder_add (&builder, "(ss)", table[i].name, values->pdata[j]);
    }
  return g_variant_builder_end (&builder);
}

LanesOptions *
lanes_options_new_from_variant (GVariant *variant, GError **error)
{
  g_autoptr (LanesOptions) self = lanes_options_new ();
  const char *name;
  const char *value;
  GVariantIter iter;

  g_variant_iter_init (&iter, variant);
  while (g_variant_iter_next (&iter, "(&s&s)", &name, &value))
    if (!lanes_options_set (self, name, value, error))
      return NULL;
  return g_steal_pointer (&self);
}
