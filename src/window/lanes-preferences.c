#include "config.h"

#include "lanes-preferences.h"

#include <glib/gi18n.h>

#include "lanes-shelves.h"

static const struct
{
  const char *title;
  const char *icon;
  const LanesShelfKind *shelves[4];
} pages[] = {
  { N_ ("_Limits"),
    "drive-harddisk-symbolic",
    { &lanes_shelf_limits, &lanes_shelf_pool, &lanes_shelf_disk } },
  { N_ ("_Images"), "media-optical-symbolic", { &lanes_shelf_images } },
  { N_ ("_Keys"), "dialog-password-symbolic", { &lanes_shelf_providers, &lanes_shelf_secrets } },
  { N_ ("_Policies"), "security-high-symbolic", { &lanes_shelf_policies } },
  { N_ ("_Hosts"), "network-server-symbolic", { &lanes_shelf_hosts } },
};

GtkWindow *
lanes_preferences_new (void)
{
  AdwPreferencesWindow *window =
      g_object_new (ADW_TYPE_PREFERENCES_WINDOW, "search-enabled", FALSE, "destroy-with-parent",
                    TRUE, "default-width", 720, "default-height", 720, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (pages); i++)
    {
      AdwPreferencesPage *page =
          g_object_new (ADW_TYPE_PREFERENCES_PAGE, "title", _ (pages[i].title), "use-underline",
                        TRUE, "icon-name", pages[i].icon, NULL);

      for (const LanesShelfKind *const *kind = pages[i].shelves; *kind != NULL; kind++)
        adw_preferences_page_add (page, ADW_PREFERENCES_GROUP (lanes_shelf_new (*kind)));
      adw_preferences_window_add (window, page);
    }
  return GTK_WINDOW (window);
}
