#include "lanes-cell.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <unistd.h>

#define MAX_MEMORY ((rlim_t) 256 * 1024 * 1024)
#define MAX_FILES 512

static const int allowed_calls[] = {
  SCMP_SYS (brk),        SCMP_SYS (clock_gettime), SCMP_SYS (close),     SCMP_SYS (connect),
  SCMP_SYS (exit_group), SCMP_SYS (futex),         SCMP_SYS (getrandom), SCMP_SYS (gettimeofday),
  SCMP_SYS (madvise),    SCMP_SYS (mremap),        SCMP_SYS (munmap),    SCMP_SYS (poll),
  SCMP_SYS (ppoll),      SCMP_SYS (read),          SCMP_SYS (recvfrom),  SCMP_SYS (restart_syscall),
  SCMP_SYS (sendto),     SCMP_SYS (shutdown),      SCMP_SYS (write),
};

static const struct
{
  int call;
  struct scmp_arg_cmp condition;
} conditional_calls[] = {
  { SCMP_SYS (socket), { 0, SCMP_CMP_EQ, AF_UNIX } },
  { SCMP_SYS (mmap), { 2, SCMP_CMP_MASKED_EQ, PROT_EXEC, 0 } },
  { SCMP_SYS (fcntl), { 1, SCMP_CMP_EQ, F_GETFL } },
  { SCMP_SYS (fcntl), { 1, SCMP_CMP_EQ, F_SETFL } },
};

static gboolean
filter_calls (void)
{
  scmp_filter_ctx filter = seccomp_init (SCMP_ACT_ERRNO (EPERM));
  int status = filter != NULL ? 0 : -ENOMEM;

  for (gsize i = 0; status == 0 && i < G_N_ELEMENTS (allowed_calls); i++)
    status = seccomp_rule_add (filter, SCMP_ACT_ALLOW, allowed_calls[i], 0);
  for (gsize i = 0; status == 0 && i < G_N_ELEMENTS (conditional_calls); i++)
    status = seccomp_rule_add_array (filter, SCMP_ACT_ALLOW, conditional_calls[i].call, 1,
                                     &conditional_calls[i].condition);
  if (status == 0)
    status = seccomp_load (filter);

  seccomp_release (filter);
  errno = -status;
  return status == 0;
}

static gboolean
limit (int resource, rlim_t value)
{
  return setrlimit (resource, &(struct rlimit){ value, value }) == 0;
}

const char *
lanes_cell_enter (const char *folder)
{
  if (!limit (RLIMIT_DATA, MAX_MEMORY) || !limit (RLIMIT_NOFILE, MAX_FILES) ||
      !limit (RLIMIT_CORE, 0))
    return "setrlimit";

  /* A new network namespace also hides the host's abstract sockets. */
  if (chdir (folder) < 0 || unshare (CLONE_NEWUSER | CLONE_NEWNET | CLONE_NEWIPC) < 0)
    return "unshare";
  if (chroot (".") < 0)
    return "chroot";
  return filter_calls () ? NULL : "seccomp";
}
