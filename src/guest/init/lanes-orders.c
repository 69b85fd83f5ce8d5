#include "lanes-orders.h"

#include "lanes-init-order.h"
#include "lanes-layout.h"
#include "lanes-system.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/random.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/time.h>
#include <unistd.h>

/* What ext4 keeps for itself unless it is told otherwise. */
#define USUAL_RESERVE_BLOCKS 4096

static gboolean
reseed (const LanesInitOrder *order)
{
  int fd = open ("/dev/urandom", O_WRONLY | O_CLOEXEC);
  gboolean done = fd >= 0 && write (fd, order->seed, sizeof order->seed) == sizeof order->seed &&
                  ioctl (fd, RNDRESEEDCRNG) == 0;

  if (fd >= 0)
    close (fd);
  return done;
}

static gboolean
renew (const LanesInitOrder *order)
{
  g_autofree char *name = g_strndup (order->host_name, sizeof order->host_name);
  g_autofree char *hosts = g_strconcat (LANES_GUEST_HOSTS, "127.0.0.1 ", name, "\n", NULL);
  g_autofree char *mark = NULL;

  return reseed (order) && lanes_system_write_setting ("/proc/sys/kernel/hostname", name, NULL) &&
         lanes_system_write_setting ("/etc/hosts", hosts, NULL) &&
         g_file_get_contents ("/proc/sys/kernel/random/uuid", &mark, NULL, NULL) &&
         lanes_system_write_setting (LANES_INIT_RENEWAL, mark, NULL);
}

/* The file in which the root file system is told how many of its blocks nobody may have. */
static char *
find_reserve (void)
{
  g_autofree char *link = NULL;
  g_autofree char *device = NULL;
  struct stat root;

  if (stat ("/", &root) < 0)
    return NULL;
  link = g_strdup_printf ("/sys/dev/block/%u:%u", major (root.st_dev), minor (root.st_dev));
  device = g_file_read_link (link, NULL);
  return device != NULL
             ? g_build_filename ("/sys/fs/ext4", strrchr (device, '/'), "reserved_clusters", NULL)
             : NULL;
}

/* With "discard", the host gets back the room of a file that is deleted. */
static gboolean
limit_disk (guint64 room)
{
  g_autofree char *path = find_reserve ();
  g_autofree char *text = NULL;
  struct statvfs disk;
  guint64 surplus;

  if (path == NULL || statvfs ("/", &disk) < 0)
    return FALSE;
  surplus = disk.f_bfree - MIN (room / disk.f_frsize, disk.f_bfree);
  text = g_strdup_printf ("%" G_GUINT64_FORMAT, MAX (surplus, USUAL_RESERVE_BLOCKS));
  return lanes_system_write_setting (path, text, NULL) &&
         (surplus == 0 ||
          mount (NULL, "/", NULL, MS_REMOUNT | MS_NOATIME | MS_NOSUID | MS_NODEV, "discard") == 0);
}

static gboolean
carry_out (const LanesInitOrder *order)
{
  switch (order->verb)
    {
    case LANES_INIT_SYNC:
      sync ();
      return TRUE;
    case LANES_INIT_RENEW:
      return renew (order);
    case LANES_INIT_LIMIT_DISK:
      return limit_disk (order->room);
    default:
      return FALSE;
    }
}

static gint8
serve (int fd, gint64 first)
{
  LanesInitOrder order = { .verb = first };
  const gssize rest = sizeof order - sizeof first;

  if (first >= 0)
    return settimeofday (&(struct timeval){ first / G_USEC_PER_SEC, first % G_USEC_PER_SEC },
                         NULL) == 0
               ? LANES_INIT_TAKES_ORDERS
               : LANES_INIT_FAILED;
  return (gint8) (read (fd, (char *) &order + sizeof first, rest) == rest && carry_out (&order)
                      ? first
                      : LANES_INIT_FAILED);
}

void
lanes_orders_serve (int fd)
{
  gint64 first;

  while (read (fd, &first, sizeof first) == sizeof first)
    if (write (fd, &(gint8){ serve (fd, first) }, 1) < 0)
      g_debug ("The host did not wait for its answer.");
}

/* BoringSSL, from which Chromium has its keys and crypto.getRandomValues(), keeps a generator in
 * each thread. It trusts that one alone if the kernel promises to wipe it in a forked child, and a
 * cloned VM is no fork. Without the promise it asks the kernel each time. */
gboolean
lanes_orders_expect_clones (void)
{
  static struct sock_filter steps[] = {
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, nr)),
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, SYS_madvise, 0, 3),
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, args[2])),
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, MADV_WIPEONFORK, 0, 1),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };

  return prctl (PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                &(struct sock_fprog){ G_N_ELEMENTS (steps), steps }) == 0;
}
