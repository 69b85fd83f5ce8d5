/* Disks made by the real qemu-img, whole and damaged. */
#include <glib/gstdio.h>

#include "lanes-error.h"
#include "lanes-medium.h"
#include "lanes-podman.h"
#include "lanes-process.h"
#include "lanes-test.h"

/* "raw" is 4 MB of data with one partition that ends where it does. */
#define PRELUDE                                                                                    \
  "poke () { printf \"$3\" | dd of=$1 bs=1 seek=$2 conv=notrunc status=none; };"                   \
  "yes | head -c 4M >raw; dd if=/dev/zero of=raw count=1 conv=notrunc status=none;"                \
  "poke raw 450 '\\203'; poke raw 454 '\\0\\10\\0\\0\\0\\30'; poke raw 510 '\\125\\252';"          \
  "qcow2 () { qemu-img convert -O qcow2 \"$@\" raw it; };"                                         \
  "iso () { xorriso -as mkisofs -quiet \"$@\" -o it raw; };"

#define BOOTABLE " -b raw -no-emul-boot -boot-load-size 4"

typedef struct
{
  const char *name;
  const char *command; /* makes the file "it" */
  const char *refusal; /* part of the message, or NULL */
  LanesMedium medium;
} Case;

static const Case cases[] = {
  { "raw-is-taken", "cp raw it", .medium = LANES_MEDIUM_RAW },
  { "qcow2-is-taken", "qcow2", .medium = LANES_MEDIUM_QCOW2 },
  { "old-qcow2-is-taken", "qcow2 -o compat=0.10", .medium = LANES_MEDIUM_QCOW2 },
  { "compressed-qcow2-is-taken", "qcow2 -c", .medium = LANES_MEDIUM_QCOW2 },
  { "qcow2-with-subclusters-is-taken", "qcow2 -o extended_l2=on", .medium = LANES_MEDIUM_QCOW2 },
  { "blank-qcow2-is-taken", "qemu-img create -f qcow2 it 1G", .medium = LANES_MEDIUM_QCOW2 },
  { "iso-is-taken", "iso" BOOTABLE, .medium = LANES_MEDIUM_ISO },
  { "archive-is-taken", "tar -czf it raw", .medium = LANES_MEDIUM_ARCHIVE },

  { "backing-file-is-refused", "qemu-img create -f qcow2 -F raw -b \"$PWD/raw\" it",
    "backing file" },
  { "data-file-is-refused", "qcow2 -o data_file=data", "data file" },
  { "vmdk-that-names-files-is-refused", "qemu-img create -f vmdk -o subformat=monolithicFlat it 1M",
    "another program" },
  { "encrypted-qcow2-is-refused", "qcow2; poke it 35 '\\2'", "encrypted" },
  { "qcow2-marked-corrupt-is-refused", "qcow2; poke it 79 '\\2'", "corrupt" },
  { "qcow2-with-absurd-clusters-is-refused", "qcow2; poke it 23 '\\77'", "corrupt" },
  { "qcow2-with-absurd-table-is-refused", "qcow2; poke it 36 '\\377'", "corrupt" },
  { "huge-qcow2-is-refused", "qemu-img create -f qcow2 it 100T", "2 TB" },
  { "qcow2-short-of-a-byte-is-refused", "qcow2; truncate -s -1 it", "truncated" },
  { "qcow2-header-alone-is-refused", "qcow2; truncate -s 4096 it", "truncated" },
  { "qcow2-magic-alone-is-refused", "qcow2; truncate -s 4 it", "truncated" },
  { "short-raw-is-refused", "head -c -512 raw >it", "truncated" },
  { "short-gpt-is-refused",
    "cp raw it; poke it 512 'EFI PART'; poke it 544 '\\0\\40\\0\\0\\0\\0\\0\\0'", "truncated" },
  { "short-iso-is-refused", "iso" BOOTABLE "; truncate -s 2M it", "truncated" },
  { "iso-of-data-is-refused", "iso", "cannot be booted" },
  { "empty-file-is-refused", ": >it", "is not an OCI" },
  { "pipe-is-refused", "mkfifo it", "not a file" },
};

static void
test_case (gconstpointer data)
{
  const Case *self = data;
  g_autofree char *folder = lanes_test_path (NULL);
  g_autofree char *path = lanes_test_path ("it");
  g_autofree char *script = g_strconcat ("cd \"$0\";" PRELUDE, self->command, NULL);
  g_autoptr (GError) error = NULL;
  g_autofree char *output =
      lanes_process_run (NULL, LANES_ARGV ("sh", "-ec", script, folder), NULL, &error);
  LanesMedium medium;

  g_assert_no_error (error);
  lanes_medium_identify (path, &medium, &error);
  if (self->refusal == NULL)
    {
      g_assert_no_error (error);
      g_assert_cmpint (medium, ==, self->medium);
      return;
    }
  g_assert_error (error, LANES_ERROR, LANES_ERROR_INVALID);
  if (strstr (error->message, self->refusal) == NULL)
    g_test_fail_printf ("%s", error->message);
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/images/medium/", cases[i].name, NULL);

      lanes_test_add_data (path, &cases[i], test_case);
    }
  return lanes_test_run ();
}
