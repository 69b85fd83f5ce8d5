#include "config.h"

#include "lanes-confinement.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

static gboolean
open_file (void)
{
  return open ("/dev/null", O_RDONLY | O_CLOEXEC) >= 0;
}
static gboolean
make_socket (void)
{
  return socket (AF_UNIX, SOCK_STREAM, 0) >= 0;
}
static gboolean
send_signal (void)
{
  return kill (0, 0) == 0;
}
static gboolean
map_code (void)
{
  return mmap (NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}
static gboolean
take_memory (void)
{
  return mmap (NULL, 256 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
         MAP_FAILED;
}
static gboolean
run_program (void)
{
  return execl ("/bin/true", "true", NULL) == 0;
}

static gboolean
start_process (void)
{
  return fork () >= 0;
}

typedef struct
{
  const char *path;
  gboolean (*attempt) (void);
} Case;

static const Case cases[] = {
  { "/screen/confinement/opens-no-file", open_file },
  { "/screen/confinement/makes-no-socket", make_socket },
  { "/screen/confinement/signals-nobody", send_signal },
  { "/screen/confinement/maps-no-code", map_code },
  { "/screen/confinement/has-little-memory", take_memory },
  { "/screen/confinement/runs-no-program", run_program },
  { "/screen/confinement/starts-no-process", start_process },
};

static gboolean
succeeds_in_child (const Case *test, gboolean confined)
{
  pid_t child = fork ();
  int status;

  if (child == 0)
    {
      if (confined && !lanes_confine ())
        _exit (2);
      _exit (test->attempt () ? 0 : 1);
    }

  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_true (WIFEXITED (status));
  g_assert_cmpint (WEXITSTATUS (status), <, 2);
  return WEXITSTATUS (status) == 0;
}

static void
test_case (gconstpointer data)
{
  g_assert_true (succeeds_in_child (data, FALSE));
#ifdef LANES_SANITIZED
  g_test_skip ("A sanitized build is not confined.");
#else
  g_assert_false (succeeds_in_child (data, TRUE));
#endif
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_case);
  return g_test_run ();
}
