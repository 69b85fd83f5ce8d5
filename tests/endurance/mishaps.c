/* Preloaded into lanesd, for two faults that a test cannot give the whole machine. While the folder
 * LANES_TEST_MISHAPS holds a file "full", no file can be written. A link "clock" there names the
 * seconds by which the calendar is ahead. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static int folder = -1;

__attribute__ ((constructor)) static void
open_folder (void)
{
  const char *path = getenv ("LANES_TEST_MISHAPS");

  if (path != NULL && strcmp (program_invocation_short_name, "lanesd") == 0)
    folder = open (path, O_PATH | O_CLOEXEC);
}

/* Shared memory has no name, and needs no disk. */
static int
has_no_room (int fd)
{
  struct stat file;

  if (folder < 0 || faccessat (folder, "full", F_OK, 0) != 0 || fstat (fd, &file) != 0 ||
      !S_ISREG (file.st_mode) || file.st_nlink == 0)
    return 0;
  errno = ENOSPC;
  return 1;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): reserved in libc. */
ssize_t
write (int fd, const void *buffer, size_t size)
{
  return has_no_room (fd) ? -1 : syscall (SYS_write, fd, buffer, size);
}

ssize_t
pwrite64 (int fd, const void *buffer, size_t size, off64_t offset)
{
  return has_no_room (fd) ? -1 : syscall (SYS_pwrite64, fd, buffer, size, offset);
}

int
gettimeofday (struct timeval *restrict now, void *restrict zone)
{
  char ahead[32] = "0";
  struct timespec real;

  if (folder >= 0 && readlinkat (folder, "clock", ahead, sizeof ahead - 1) < 0)
    errno = 0;
  clock_gettime (CLOCK_REALTIME, &real);
  *now = (struct timeval){ real.tv_sec + strtol (ahead, NULL, 10), real.tv_nsec / 1000 };
  return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
