#include "config.h"

#include <glib/gi18n.h>
#include <gnutls/crypto.h>
#include <gnutls/x509.h>

#include "lanes-authority.h"
#include "lanes-destination.h"
#include "lanes-error.h"
#include "lanes-portable.h"

#define DAY ((time_t) 24 * 60 * 60)
#define AUTHORITY_LIFETIME (20 * 365 * DAY)
#define LEAF_LIFETIME (30 * DAY)

/* A guest's clock may be behind after it was parked. */
#define BACKDATING (30 * DAY)

struct _LanesAuthority
{
  GObject parent_instance;
  char *path;
  char *pem;
  gnutls_x509_crt_t certificate;
  gnutls_x509_privkey_t key;
  gnutls_x509_privkey_t leaf_key;
  gnutls_certificate_credentials_t system_trust;
};

G_DEFINE_FINAL_TYPE (LanesAuthority, lanes_authority, G_TYPE_OBJECT)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (gnutls_x509_crt_t, gnutls_x509_crt_deinit, NULL)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (gnutls_x509_privkey_t, gnutls_x509_privkey_deinit, NULL)

static void
lanes_authority_finalize (GObject *object)
{
  LanesAuthority *self = LANES_AUTHORITY (object);

  g_free (self->path);
  g_free (self->pem);
  gnutls_x509_crt_deinit (self->certificate);
  gnutls_x509_privkey_deinit (self->key);
  gnutls_x509_privkey_deinit (self->leaf_key);
  g_clear_pointer (&self->system_trust, gnutls_certificate_free_credentials);
  G_OBJECT_CLASS (lanes_authority_parent_class)->finalize (object);
}

static void
lanes_authority_class_init (LanesAuthorityClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_authority_finalize;
}

static void
lanes_authority_init (LanesAuthority *self)
{
}

static gboolean
check (int result, GError **error)
{
  return result >= 0 || lanes_fail (error, LANES_ERROR_FAILED, _ ("Cannot make a certificate: %s"),
                                    gnutls_strerror (result));
}

static gboolean
generate_key (gnutls_x509_privkey_t key, GError **error)
{
  return check (gnutls_x509_privkey_generate (key, GNUTLS_PK_ECDSA,
                                              GNUTLS_CURVE_TO_BITS (GNUTLS_ECC_CURVE_SECP256R1), 0),
                error);
}

static gboolean
fill_in (gnutls_x509_crt_t certificate,
         gnutls_x509_privkey_t key,
         const char *name,
         time_t lifetime,
         GError **error)
{
  guchar serial[16];
  guchar id[64];
  gsize id_size = sizeof id;

  if (!check (gnutls_rnd (GNUTLS_RND_NONCE, serial, sizeof serial), error))
    return FALSE;
  serial[0] = (serial[0] & 0x3f) | 0x40; /* positive, and without a leading zero */
  return check (gnutls_x509_crt_set_version (certificate, 3), error) &&
         check (gnutls_x509_crt_set_serial (certificate, serial, sizeof serial), error) &&
         check (gnutls_x509_crt_set_key (certificate, key), error) &&
         check (gnutls_x509_crt_set_dn_by_oid (certificate, GNUTLS_OID_X520_COMMON_NAME, 0, name,
                                               strnlen (name, 64)),
                error) &&
         check (gnutls_x509_crt_set_activation_time (certificate, time (NULL) - BACKDATING),
                error) &&
         check (gnutls_x509_crt_set_expiration_time (certificate, time (NULL) + lifetime), error) &&
         check (gnutls_x509_crt_get_key_id (certificate, 0, id, &id_size), error) &&
         check (gnutls_x509_crt_set_subject_key_id (certificate, id, id_size), error);
}

static char *
take_text (gnutls_datum_t datum)
{
  char *text = g_strndup ((char *) datum.data, datum.size);

  gnutls_free (datum.data);
  return text;
}

static gboolean
create_file (LanesAuthority *self, GError **error)
{
  g_auto (gnutls_x509_crt_t) certificate = NULL;
  g_auto (gnutls_x509_privkey_t) key = NULL;
  g_autofree char *folder = g_path_get_dirname (self->path);
  g_autofree char *public = NULL;
  g_autofree char *private = NULL;
  g_autofree char *both = NULL;
  gnutls_datum_t pem;

  if (!check (gnutls_x509_crt_init (&certificate), error) ||
      !check (gnutls_x509_privkey_init (&key), error) || !generate_key (key, error) ||
      !fill_in (certificate, key, "Lanes gate", AUTHORITY_LIFETIME, error) ||
      !check (gnutls_x509_crt_set_basic_constraints (certificate, TRUE, 0), error) ||
      !check (gnutls_x509_crt_set_key_usage (certificate,
                                             GNUTLS_KEY_KEY_CERT_SIGN | GNUTLS_KEY_CRL_SIGN),
              error) ||
      !check (gnutls_x509_crt_sign2 (certificate, certificate, key, GNUTLS_DIG_SHA256, 0), error) ||
      !check (gnutls_x509_crt_export2 (certificate, GNUTLS_X509_FMT_PEM, &pem), error))
    return FALSE;
  public = take_text (pem);
  if (!check (gnutls_x509_privkey_export2 (key, GNUTLS_X509_FMT_PEM, &pem), error))
    return FALSE;
  private = take_text (pem);
  both = g_strconcat (public, private, NULL);

  if (g_mkdir_with_parents (folder, 0700) != 0)
    return lanes_fail_errno (error, _ ("Could not create %s"), folder);
  return g_file_set_contents_full (self->path, both, -1,
                                   G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                   0600, error);
}

static gboolean
read_file (LanesAuthority *self, GError **error)
{
  g_autofree char *text = NULL;
  gnutls_datum_t pem;

  if (!g_file_get_contents (self->path, &text, NULL, error))
    return FALSE;
  pem = (gnutls_datum_t){ (guchar *) text, strlen (text) };
  if (gnutls_x509_crt_import (self->certificate, &pem, GNUTLS_X509_FMT_PEM) < 0 ||
      gnutls_x509_privkey_import (self->key, &pem, GNUTLS_X509_FMT_PEM) < 0)
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("%s is damaged. Remove it, and Lanes makes a new one."), self->path);
  if (!check (gnutls_x509_crt_export2 (self->certificate, GNUTLS_X509_FMT_PEM, &pem), error))
    return FALSE;
  self->pem = take_text (pem);
  return TRUE;
}

static gboolean
load (gpointer data, GError **error)
{
  LanesAuthority *self = data;
  const char *authorities = lanes_portable_find_authorities ();

  if (!check (gnutls_x509_crt_init (&self->certificate), error) ||
      !check (gnutls_x509_privkey_init (&self->key), error) ||
      !check (gnutls_x509_privkey_init (&self->leaf_key), error) ||
      !check (gnutls_certificate_allocate_credentials (&self->system_trust), error))
    return FALSE;

  /* A host without authorities can still reach what --trust-ca names. */
  if (authorities != NULL)
    gnutls_certificate_set_x509_trust_file (self->system_trust, authorities, GNUTLS_X509_FMT_PEM);
  else
    gnutls_certificate_set_x509_system_trust (self->system_trust);
  return (g_file_test (self->path, G_FILE_TEST_EXISTS) || create_file (self, error)) &&
         read_file (self, error) && generate_key (self->leaf_key, error);
}

LanesAuthority *
lanes_authority_open (const char *folder, GError **error)
{
  g_autoptr (LanesAuthority) self = g_object_new (LANES_TYPE_AUTHORITY, NULL);

  self->path = g_build_filename (folder, "authority.pem", NULL);
  return lanes_await_thread (load, self, error) ? g_steal_pointer (&self) : NULL;
}

const char *
lanes_authority_get_pem (LanesAuthority *self)
{
  return self->pem;
}

gnutls_certificate_credentials_t
lanes_authority_get_system_trust (LanesAuthority *self)
{
  return self->system_trust;
}

static gboolean
add_name (gnutls_x509_crt_t leaf, const char *host, GError **error)
{
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (host);

  if (address == NULL)
    return check (gnutls_x509_crt_set_subject_alt_name (leaf, GNUTLS_SAN_DNSNAME, host,
                                                        strlen (host), GNUTLS_FSAN_APPEND),
                  error);
  return check (gnutls_x509_crt_set_subject_alt_name (
                    leaf, GNUTLS_SAN_IPADDRESS, g_inet_address_to_bytes (address),
                    g_inet_address_get_native_size (address), GNUTLS_FSAN_APPEND),
                error);
}

static gboolean
add_names (gnutls_x509_crt_t leaf, const char *host, GError **error)
{
  if (lanes_host_is_localhost (host))
    return add_name (leaf, "localhost", error) && add_name (leaf, "127.0.0.1", error) &&
           add_name (leaf, "::1", error);
  return add_name (leaf, host, error);
}

gnutls_certificate_credentials_t
lanes_authority_issue (LanesAuthority *self, const char *host, GError **error)
{
  gnutls_certificate_credentials_t credentials;
  g_auto (gnutls_x509_crt_t) leaf = NULL;
  guchar id[64];
  gsize id_size = sizeof id;

  if (!check (gnutls_x509_crt_init (&leaf), error) ||
      !fill_in (leaf, self->leaf_key, host, LEAF_LIFETIME, error) ||
      !add_names (leaf, host, error) ||
      !check (gnutls_x509_crt_set_basic_constraints (leaf, FALSE, -1), error) ||
      !check (gnutls_x509_crt_set_key_usage (leaf, GNUTLS_KEY_DIGITAL_SIGNATURE), error) ||
      !check (gnutls_x509_crt_set_key_purpose_oid (leaf, GNUTLS_KP_TLS_WWW_SERVER, FALSE), error) ||
      !check (gnutls_x509_crt_get_subject_key_id (self->certificate, id, &id_size, NULL), error) ||
      !check (gnutls_x509_crt_set_authority_key_id (leaf, id, id_size), error) ||
      !check (gnutls_x509_crt_sign2 (leaf, self->certificate, self->key, GNUTLS_DIG_SHA256, 0),
              error) ||
      !check (gnutls_certificate_allocate_credentials (&credentials), error))
    return NULL;

  gnutls_certificate_set_flags (credentials, GNUTLS_CERTIFICATE_SKIP_KEY_CERT_MATCH);
  if (!check (gnutls_certificate_set_x509_key (
                  credentials, (gnutls_x509_crt_t[]){ leaf, self->certificate }, 2, self->leaf_key),
              error))
    g_clear_pointer (&credentials, gnutls_certificate_free_credentials);
  return credentials;
}
