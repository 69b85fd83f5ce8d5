#include "config.h"

#include "lanes-confinement.h"

#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define MIB (1024 * 1024)

static const struct
{
  int resource;
  rlim_t value;
} limits[] = {
  { RLIMIT_AS, 512 * MIB }, { RLIMIT_DATA, 64 * MIB }, { RLIMIT_CORE, 0 },
  { RLIMIT_FSIZE, 0 },      { RLIMIT_NOFILE, 16 },     { RLIMIT_NPROC, 0 },
};

/* By name, since each architecture has only some of them. */
static const char *const allowed_calls[] = {
  "brk",          "clock_gettime", "clock_gettime64", "close",        "exit",
  "exit_group",   "futex",         "futex_time64",    "getpeername",  "getrandom",
  "getsockname",  "getsockopt",    "gettimeofday",    "mremap",       "munmap",
  "poll",         "ppoll",         "ppoll_time64",    "read",         "recv",
  "recvfrom",     "recvmsg",       "restart_syscall", "rt_sigaction", "rt_sigprocmask",
  "rt_sigreturn", "send",          "sendto",          "write",
};

/* Allowed when (argument & mask) == value. */
static const struct
{
  const char *name;
  guint argument;
  guint32 mask;
  guint32 value;
} narrowed_calls[] = {
  { "mmap", 2, PROT_EXEC, 0 },
  { "mmap2", 2, PROT_EXEC, 0 },
  { "mprotect", 2, PROT_EXEC, 0 },
  { "fcntl", 1, G_MAXUINT32, F_GETFL },
  { "fcntl", 1, G_MAXUINT32, F_SETFL },
  { "fcntl64", 1, G_MAXUINT32, F_GETFL },
  { "fcntl64", 1, G_MAXUINT32, F_SETFL },
};

static gboolean
lower_limit (int resource, rlim_t value)
{
  struct rlimit limit;

  if (getrlimit (resource, &limit) != 0)
    return FALSE;

  limit.rlim_cur = limit.rlim_max = MIN (limit.rlim_max, value);
  return setrlimit (resource, &limit) == 0;
}

static gboolean
filter_calls (void)
{
  /* An error and not a kill: libraries look for optional files, and cope when there are none. */
  scmp_filter_ctx filter = seccomp_init (SCMP_ACT_ERRNO (EPERM));
  gboolean ok = filter != NULL && seccomp_attr_set (filter, SCMP_FLTATR_CTL_TSYNC, 1) == 0;

  for (gsize i = 0; ok && i < G_N_ELEMENTS (allowed_calls); i++)
    ok = seccomp_rule_add (filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name (allowed_calls[i]),
                           0) == 0;

  for (gsize i = 0; ok && i < G_N_ELEMENTS (narrowed_calls); i++)
    ok = seccomp_rule_add (filter, SCMP_ACT_ALLOW,
                           seccomp_syscall_resolve_name (narrowed_calls[i].name), 1,
                           SCMP_CMP (narrowed_calls[i].argument, SCMP_CMP_MASKED_EQ,
                                     narrowed_calls[i].mask, narrowed_calls[i].value)) == 0;

  ok = ok && seccomp_load (filter) == 0;
  seccomp_release (filter);
  return ok;
}

gboolean
lanes_confine (void)
{
#ifdef LANES_SANITIZED
  /* A sanitizer needs terabytes of addresses, and files to report to. */
  return TRUE;
#endif
  for (gsize i = 0; i < G_N_ELEMENTS (limits); i++)
    if (!lower_limit (limits[i].resource, limits[i].value))
      return FALSE;

  return filter_calls ();
}
