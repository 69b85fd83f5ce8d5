#include "config.h"

#include "lanes-memory-file.h"

#include "lanes-disks.h"
#include "lanes-error.h"
#include "lanes-hypervisor.h"
#include "lanes-json.h"
#include "lanes-paths.h"
#include "lanes-units.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <isa-l/crc.h>

#define MAGIC "LibvirtQemudSave"
#define HEADER_VERSION 2
#define MAX_DATA_LENGTH (4 * LANES_MB)
#define CHUNK_SIZE (256 * LANES_KB)

/* Libvirt's own. The data that follows it is the domain's XML and a cookie, each ending in a zero,
 * and then padding. */
typedef struct
{
  char magic[sizeof MAGIC - 1];
  guint32 version;
  guint32 data_length;
  guint32 was_running;
  guint32 format;
  guint32 cookie_offset;
  guint32 unused[14];
} Header;

typedef struct
{
  const LanesMachine *machine;
  char *path;
  char *record_path;
  int fd;
  Header header;
  char *xml;
} Job;

static Job
job_init (const char *folder, const LanesMachine *machine)
{
  return (Job){ machine, g_build_filename (folder, LANES_MEMORY_FILE, NULL),
                g_build_filename (folder, LANES_MEMORY_RECORD, NULL), -1 };
}

static void
job_clear (Job *self)
{
  if (self->fd >= 0)
    close (self->fd);
  g_free (self->path);
  g_free (self->record_path);
  g_free (self->xml);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, job_clear)

gboolean
lanes_memory_file_exists (const char *folder)
{
  g_auto (Job) job = job_init (folder, NULL);

  return g_file_test (job.record_path, G_FILE_TEST_EXISTS);
}

gboolean
lanes_memory_file_remove (const char *folder, GError **error)
{
  g_auto (Job) job = job_init (folder, NULL);

  return lanes_remove_tree (job.record_path, error) && lanes_remove_tree (job.path, error);
}

gboolean
lanes_checksum_add_file (guint32 *checksum, const char *path, goffset offset, GError **error)
{
  g_autofree guint8 *chunk = g_malloc (CHUNK_SIZE);
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  gssize count = -1;

  for (; fd >= 0 && (count = pread (fd, chunk, CHUNK_SIZE, offset)) > 0; offset += count)
    *checksum = crc32_gzip_refl (*checksum, chunk, count);
  if (count < 0)
    lanes_fail_errno (error, _ ("Could not read %s"), path);
  if (fd >= 0)
    close (fd);
  return count == 0;
}

/* Turns @machine's own parts of @xml into gaps, or with @fill the gaps into its parts. A gap has a
 * form that no escaped value can. NULL if a part that keeps two lanes apart is not there. */
static char *
swap_identity (const char *xml, const LanesMachine *machine, gboolean fill)
{
  const struct
  {
    const char *gap;
    const char *value;
    gboolean is_needed;
  } parts[] = {
    { "<?folder?>", machine->folder, TRUE },
    { "<?sockets?>", machine->sockets, FALSE },
    { "<?uuid?>", machine->uuid, TRUE },
    { "<?name?>", machine->name, TRUE },
  };
  g_autoptr (GString) text = g_string_new (xml);

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      g_autofree char *value = g_markup_escape_text (parts[i].value, -1);

      if (g_string_replace (text, fill ? parts[i].gap : value, fill ? value : parts[i].gap, 0) ==
              0 &&
          parts[i].is_needed)
        return NULL;
    }
  return g_strdup (text->str);
}

static gboolean
read_header (Job *self)
{
  Header *header = &self->header;

  return pread (self->fd, header, sizeof *header, 0) == sizeof *header &&
         memcmp (header->magic, MAGIC, sizeof header->magic) == 0 &&
         header->version == HEADER_VERSION && header->data_length <= MAX_DATA_LENGTH &&
         header->cookie_offset < header->data_length;
}

static gboolean
sum_body (Job *self, guint32 *checksum, GError **error)
{
  return lanes_checksum_add_file (checksum, self->path,
                                  (goffset) sizeof (Header) + self->header.data_length, error);
}

static gboolean
write_record (gpointer job, GError **error)
{
  Job *self = job;
  g_autoptr (JsonObject) record = json_object_new ();
  g_autofree char *data = g_malloc0 (MAX_DATA_LENGTH + 1);
  g_autofree char *text = NULL;
  guint32 checksum = 0;

  if ((self->fd = open (self->path, O_RDONLY | O_CLOEXEC)) < 0 || fsync (self->fd) < 0)
    return lanes_fail_errno (error, _ ("Could not write %s"), self->path);
  if (!read_header (self) ||
      pread (self->fd, data, self->header.data_length, sizeof (Header)) < 0 ||
      (self->xml = swap_identity (data, self->machine, FALSE)) == NULL)
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                       _ ("This version of libvirt saves VMs in a form that Lanes does not know."));
  if (!sum_body (self, &checksum, error))
    return FALSE;

  json_object_set_int_member (record, "version", LANES_MEMORY_VERSION);
  json_object_set_int_member (record, "checksum", checksum);
  lanes_json_set_text (record, "domain", self->xml);
  lanes_json_set_text (record, "cookie",
                       self->header.cookie_offset != 0 ? data + self->header.cookie_offset : "");
  text = lanes_json_print_object (record);
  return g_file_set_contents_full (self->record_path, text, -1,
                                   G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                   0600, error);
}

gboolean
lanes_memory_file_write (const char *folder, const LanesMachine *machine, GError **error)
{
  g_auto (Job) job = job_init (folder, machine);

  /* A file that is there may be another folder's too. */
  if (lanes_memory_file_remove (folder, error) &&
      lanes_domain_save_memory (machine->uuid, job.path, error) &&
      lanes_await_thread (write_record, &job, error))
    return TRUE;
  lanes_memory_file_remove (folder, NULL);
  return FALSE;
}

static gboolean
fail_as_damaged (GError **error)
{
  return lanes_fail (error, LANES_ERROR_FAILED, _ ("The saved memory is damaged."));
}

static gboolean
write_header (Job *self, const char *cookie, GError **error)
{
  gsize size = sizeof (Header) + self->header.data_length;
  gsize xml_size = strlen (self->xml) + 1;
  g_autofree char *start = g_malloc0 (size);

  if (xml_size + strlen (cookie) >= self->header.data_length)
    return fail_as_damaged (error);
  self->header.cookie_offset = *cookie != '\0' ? xml_size : 0;
  memcpy (start, &self->header, sizeof (Header));
  memcpy (start + sizeof (Header), self->xml, xml_size);
  memcpy (start + sizeof (Header) + xml_size, cookie, strlen (cookie) + 1);
  return pwrite (self->fd, start, size, 0) == (gssize) size ||
         lanes_fail_errno (error, _ ("Could not write %s"), self->path);
}

/* The budget counts on the size that the lane was planned with. */
static gboolean
check_size (Job *self, GError **error)
{
  g_autofree char *size = g_strdup_printf ("<memory unit='KiB'>%" G_GUINT64_FORMAT "<",
                                           self->machine->memory / LANES_MB * LANES_KB);

  return strstr (self->xml, size) != NULL ||
         lanes_fail (error, LANES_ERROR_FAILED,
                     _ ("The saved memory is of another size than the lane’s."));
}

static gboolean
prepare_restore (gpointer job, GError **error)
{
  Job *self = job;
  g_autoptr (JsonObject) record = NULL;
  g_autofree char *text = NULL;
  guint32 checksum = 0;

  if (!g_file_get_contents (self->record_path, &text, NULL, error))
    return FALSE;
  record = lanes_json_parse_object (text, -1, NULL);
  if (lanes_json_get_int (record, "version", 0) > LANES_MEMORY_VERSION)
    return lanes_fail (error, LANES_ERROR_FAILED, _ ("A newer version of Lanes saved the memory."));

  self->xml = swap_identity (lanes_json_get_string (record, "domain", ""), self->machine, TRUE);
  if (self->xml == NULL || !read_header (self))
    return fail_as_damaged (error);
  if (!check_size (self, error) || !sum_body (self, &checksum, error))
    return FALSE;
  if (checksum != lanes_json_get_int (record, "checksum", -1))
    return fail_as_damaged (error);
  return write_header (self, lanes_json_get_string (record, "cookie", ""), error);
}

gboolean
lanes_memory_file_restore (const char *folder,
                           const LanesMachine *machine,
                           GCancellable *cancellable,
                           GError **error)
{
  g_auto (Job) job = job_init (folder, machine);

  if (!lanes_memory_file_exists (folder))
    return lanes_fail (error, LANES_ERROR_FAILED, _ ("Only the lane’s files were saved."));
  job.fd = lanes_disks_open_locked (job.path, O_RDWR, cancellable, error);
  return job.fd >= 0 && lanes_await_thread (prepare_restore, &job, error) &&
         lanes_domain_restore (job.xml, job.path, error);
}
