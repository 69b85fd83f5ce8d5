#include "config.h"

#include "lanes-medium.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lanes-error.h"
#include "lanes-units.h"

#define MAX_DISK_SIZE (2048 * LANES_GB)
#define SECTOR 512

#define QCOW2_VERSION 4
#define QCOW2_BACKING_FILE 8
#define QCOW2_CLUSTER_BITS 20
#define QCOW2_SIZE 24
#define QCOW2_ENCRYPTION 32
#define QCOW2_L1_ENTRIES 36
#define QCOW2_L1_TABLE 40
#define QCOW2_REFCOUNT_TABLE 48
#define QCOW2_FEATURES 72
#define QCOW2_FEATURE_CORRUPT (1 << 1)
#define QCOW2_FEATURE_DATA_FILE (1 << 2)
#define QCOW2_FEATURE_SUBCLUSTERS (1 << 4)
#define QCOW2_MAX_L1_ENTRIES (4 * LANES_MB)
#define QCOW2_OFFSET_MASK G_GUINT64_CONSTANT (0x00fffffffffffe00)
#define QCOW2_COMPRESSED (G_GUINT64_CONSTANT (1) << 62)
#define QCOW2_ZERO 1

#define ISO_BLOCK G_GUINT64_CONSTANT (2048)
#define ISO_VOLUME (16 * ISO_BLOCK)
#define ISO_VOLUME_BLOCKS (ISO_VOLUME + 80)
#define ISO_BOOT_SYSTEM (17 * ISO_BLOCK + 7)

#define MBR_PARTITIONS 446
#define MBR_ENTRY_SIZE 16
#define MBR_SIGNATURE 510
#define MBR_TYPE_GPT 0xee
#define GPT_BACKUP_SECTOR (SECTOR + 32)

typedef struct
{
  int fd;
  guint64 size;
} Source;

static void
source_clear (Source *source)
{
  if (source->fd >= 0)
    close (source->fd);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Source, source_clear)

static gboolean
source_open (Source *source, const char *path, GError **error)
{
  struct stat status;

  source->fd = open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (source->fd < 0 || fstat (source->fd, &status) != 0)
    return lanes_fail (error, LANES_ERROR_INVALID, "%s.", g_strerror (errno));
  if (!S_ISREG (status.st_mode))
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("It is not a file."));
  source->size = status.st_size;
  return TRUE;
}

static gboolean
lies_within (const Source *source, guint64 offset, guint64 length)
{
  return offset <= source->size && length <= source->size - offset;
}

static gboolean
read_at (const Source *source, guint64 offset, void *buffer, gsize length)
{
  return lies_within (source, offset, length) &&
         pread (source->fd, buffer, length, (off_t) offset) == (gssize) length;
}

static gboolean
has_magic (const Source *source, guint64 offset, const char *magic)
{
  char bytes[32];

  return read_at (source, offset, bytes, strlen (magic)) &&
         memcmp (bytes, magic, strlen (magic)) == 0;
}

/* A number of @length bytes, or 0 past the end. */
static guint64
read_number (const Source *source, guint64 offset, gsize length, int byte_order)
{
  guint8 bytes[8];
  guint64 value = 0;

  if (!read_at (source, offset, bytes, length))
    return 0;
  for (gsize i = 0; i < length; i++)
    value = value << 8 | bytes[byte_order == G_BIG_ENDIAN ? i : length - 1 - i];
  return value;
}

static gboolean
fail_truncated (GError **error)
{
  return lanes_fail (error, LANES_ERROR_INVALID, _ ("It is truncated. Copy or download it again."));
}

static gboolean
fail_corrupt (GError **error)
{
  return lanes_fail (error, LANES_ERROR_INVALID, _ ("It is corrupt. Copy or download it again."));
}

static gboolean
check_disk_size (guint64 size, GError **error)
{
  return size <= MAX_DISK_SIZE ||
         lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("It is a disk of more than 2 TB, which is the limit."));
}

static gboolean
clusters_lie_within (const Source *source,
                     const guint64 *table,
                     gsize cluster_size,
                     gboolean has_subclusters)
{
  /* With subclusters every other word is a bitmap, and a cluster may be there only in part. */
  for (gsize i = 0; i < cluster_size / sizeof *table; i += has_subclusters ? 2 : 1)
    {
      guint64 entry = GUINT64_FROM_BE (table[i]);

      if ((entry & (QCOW2_COMPRESSED | QCOW2_ZERO)) == 0 &&
          !lies_within (source, entry & QCOW2_OFFSET_MASK, has_subclusters ? 0 : cluster_size))
        return FALSE;
    }
  return TRUE;
}

/* QEMU reads zeros past the end of a file, and its own check overlooks a short last cluster. */
static gboolean
check_qcow2_tables (const Source *source,
                    gsize cluster_size,
                    gboolean has_subclusters,
                    GError **error)
{
  guint64 n_entries = read_number (source, QCOW2_L1_ENTRIES, 4, G_BIG_ENDIAN);
  guint64 l1_offset = read_number (source, QCOW2_L1_TABLE, 8, G_BIG_ENDIAN);
  g_autofree guint64 *l2 = g_malloc (cluster_size);
  g_autofree guint64 *l1 = NULL;
  guint64 tables_left = source->size / cluster_size;

  if (n_entries > QCOW2_MAX_L1_ENTRIES)
    return fail_corrupt (error);
  l1 = g_new0 (guint64, n_entries + 1);
  if (!read_at (source, l1_offset, l1, n_entries * sizeof *l1) ||
      !lies_within (source, read_number (source, QCOW2_REFCOUNT_TABLE, 8, G_BIG_ENDIAN),
                    sizeof (guint64)))
    return fail_truncated (error);

  for (gsize i = 0; i < n_entries; i++)
    {
      guint64 l2_offset = GUINT64_FROM_BE (l1[i]) & QCOW2_OFFSET_MASK;

      if (l2_offset == 0)
        continue;
      if (!read_at (source, l2_offset, l2, cluster_size) ||
          !clusters_lie_within (source, l2, cluster_size, has_subclusters))
        return fail_truncated (error);

      /* More tables than fit in the file: some are named twice, to keep us reading. */
      if (tables_left-- == 0)
        return fail_corrupt (error);
    }
  return TRUE;
}

static gboolean
check_qcow2 (const Source *source, GError **error)
{
  guint64 version = read_number (source, QCOW2_VERSION, 4, G_BIG_ENDIAN);
  guint64 cluster_bits = read_number (source, QCOW2_CLUSTER_BITS, 4, G_BIG_ENDIAN);
  guint64 features = version >= 3 ? read_number (source, QCOW2_FEATURES, 8, G_BIG_ENDIAN) : 0;

  if (source->size < SECTOR)
    return fail_truncated (error);
  if (version < 2 || version > 3 || cluster_bits < 9 || cluster_bits > 21 ||
      (features & QCOW2_FEATURE_CORRUPT) != 0)
    return fail_corrupt (error);
  if (read_number (source, QCOW2_BACKING_FILE, 8, G_BIG_ENDIAN) != 0)
    return lanes_fail (
        error, LANES_ERROR_INVALID,
        _ ("It names a backing file, which could be any file on this computer. If you trust it, "
           "merge the two with “qemu-img convert” and import the result."));
  if ((features & QCOW2_FEATURE_DATA_FILE) != 0)
    return lanes_fail (
        error, LANES_ERROR_INVALID,
        _ ("It names a data file, which could be any file on this computer. If you trust it, merge "
           "the two with “qemu-img convert” and import the result."));
  if (read_number (source, QCOW2_ENCRYPTION, 4, G_BIG_ENDIAN) != 0)
    return lanes_fail (
        error, LANES_ERROR_INVALID,
        _ ("It is encrypted. Decrypt it with “qemu-img convert” and import the result."));

  return check_disk_size (read_number (source, QCOW2_SIZE, 8, G_BIG_ENDIAN), error) &&
         check_qcow2_tables (source, (gsize) 1 << cluster_bits,
                             (features & QCOW2_FEATURE_SUBCLUSTERS) != 0, error);
}

static gboolean
check_iso (const Source *source, GError **error)
{
  if (!lies_within (source, 0,
                    read_number (source, ISO_VOLUME_BLOCKS, 4, G_LITTLE_ENDIAN) * ISO_BLOCK))
    return fail_truncated (error);
  return has_magic (source, ISO_BOOT_SYSTEM, "EL TORITO") ||
         lanes_fail (error, LANES_ERROR_INVALID, _ ("It is an ISO that cannot be booted."));
}

static gboolean
has_gpt (const Source *source)
{
  return has_magic (source, SECTOR, "EFI PART");
}

static gboolean
check_raw (const Source *source, GError **error)
{
  if (has_gpt (source) &&
      read_number (source, GPT_BACKUP_SECTOR, 8, G_LITTLE_ENDIAN) >= source->size / SECTOR)
    return fail_truncated (error);

  for (guint i = 0; i < 4 && has_magic (source, MBR_SIGNATURE, "\x55\xaa"); i++)
    {
      guint64 entry = MBR_PARTITIONS + i * MBR_ENTRY_SIZE;
      guint64 type = read_number (source, entry + 4, 1, G_LITTLE_ENDIAN);
      guint64 start = read_number (source, entry + 8, 4, G_LITTLE_ENDIAN);
      guint64 length = read_number (source, entry + 12, 4, G_LITTLE_ENDIAN);

      if (type == MBR_TYPE_GPT && !has_gpt (source))
        return source->size <= SECTOR ? fail_truncated (error) : fail_corrupt (error);
      if (type != 0 && type != MBR_TYPE_GPT &&
          !lies_within (source, start * SECTOR, length * SECTOR))
        return fail_truncated (error);
    }
  return check_disk_size (source->size, error);
}

static gboolean
refuse_other_format (const Source *source, GError **error)
{
  return lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("It is a disk in another program’s format. Convert it with “qemu-img "
                        "convert -O qcow2” and import the result."));
}

/* In order: an ISO may also have a partition table. */
static const struct
{
  guint64 offset;
  const char *magic;
  LanesMedium medium;
  gboolean (*check) (const Source *source, GError **error);
} signatures[] = {
  { 0, "QFI\xfb", LANES_MEDIUM_QCOW2, check_qcow2 },
  { 0, "KDMV", .check = refuse_other_format },
  { 0, "# Disk DescriptorFile", .check = refuse_other_format },
  { 0, "vhdxfile", .check = refuse_other_format },
  { 0, "conectix", .check = refuse_other_format },
  { 64, "\x7f\x10\xda\xbe", .check = refuse_other_format },
  { 257, "ustar", LANES_MEDIUM_ARCHIVE },
  { 0, "\x1f\x8b", LANES_MEDIUM_ARCHIVE },
  { 0,
    "\xfd"
    "7zXZ",
    LANES_MEDIUM_ARCHIVE },
  { 0, "\x28\xb5\x2f\xfd", LANES_MEDIUM_ARCHIVE },
  { 0, "BZh", LANES_MEDIUM_ARCHIVE },
  { ISO_VOLUME + 1, "CD001", LANES_MEDIUM_ISO, check_iso },
  { MBR_SIGNATURE, "\x55\xaa", LANES_MEDIUM_RAW, check_raw },
};

gboolean
lanes_medium_identify (const char *path, LanesMedium *medium, GError **error)
{
  g_auto (Source) source = { .fd = -1 };

  if (!source_open (&source, path, error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (signatures); i++)
    if (has_magic (&source, signatures[i].offset, signatures[i].magic))
      {
        *medium = signatures[i].medium;
        return signatures[i].check == NULL || signatures[i].check (&source, error);
      }
  return lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("It is not an OCI or Docker archive, a qcow2 disk, a raw disk with a boot "
                        "sector, or an ISO."));
}

gboolean
lanes_medium_check_partitions (const char *path, LanesProfile *profile, GError **error)
{
  g_auto (Source) source = { .fd = -1 };

  if (!source_open (&source, path, error))
    return FALSE;

  /* Only UEFI is sure to boot from a GUID partition table. */
  *profile = has_gpt (&source) ? LANES_PROFILE_WINDOWS : LANES_PROFILE_LINUX;
  return check_raw (&source, error);
}
