#include "config.h"

#include "lanes-portable.h"

/* Debian and Arch, Fedora, openSUSE, Alpine. */
static const char *const authority_files[] = {
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
};

/* Each library reads its variable once. The host's programs that we start must not inherit it. */
void
lanes_portable_load_modules (const char *bundle)
{
  g_autofree char *gio = g_build_filename (bundle, "lib", "gio", NULL);
  g_autofree char *gconv = g_build_filename (bundle, "lib", "gconv", NULL);

  g_setenv ("GIO_MODULE_DIR", gio, TRUE);
  g_setenv ("GCONV_PATH", gconv, TRUE);
  g_unsetenv ("GIO_EXTRA_MODULES");
  g_free (g_convert ("", 0, "UTF-8", "UTF-16", NULL, NULL, NULL));
  g_vfs_get_default ();
  g_unsetenv ("GIO_MODULE_DIR");
  g_unsetenv ("GCONV_PATH");
}

const char *
lanes_portable_find_authorities (void)
{
  g_autofree char *bundle = lanes_find_bundle ();

  for (gsize i = 0; bundle != NULL && i < G_N_ELEMENTS (authority_files); i++)
    if (g_file_test (authority_files[i], G_FILE_TEST_IS_REGULAR))
      return authority_files[i];
  return NULL;
}

void
lanes_portable_trust_host (void)
{
  const char *path = lanes_portable_find_authorities ();
  g_autoptr (GTlsDatabase) database = path != NULL ? g_tls_file_database_new (path, NULL) : NULL;

  if (database != NULL)
    g_tls_backend_set_default_database (g_tls_backend_get_default (), database);
}
