#include "config.h"

#include "lanes-ssh-line.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/utsname.h>

#include "lanes-error.h"
#include "lanes-parcel.h"

/* The exit statuses of our scripts, and of the shell and ssh themselves. */
#define EXIT_OTHER_MACHINE 96
#define EXIT_NO_PARCEL 97
#define EXIT_CANNOT_EXECUTE 126
#define EXIT_SSH_FAILED 255

/* Each runs after a line that sets $d to the parcel's folder. They pass through any login shell, in
 * single quotes, so they hold no quote, backslash, exclamation mark or line break. */
#define RUN_SCRIPT                                                                                 \
  "test -e \"$d/" LANES_PARCEL_PROGRAM "\" || exit " G_STRINGIFY (                                 \
      EXIT_NO_PARCEL) "; "                                                                         \
                      "exec \"$d/ld.so\" --library-path \"$d\" \"$d/" LANES_PARCEL_PROGRAM "\" %s"
#define INSTALL_SCRIPT                                                                             \
  "test \"$(uname -sm)\" = \"Linux %s\" || exit " G_STRINGIFY (                                    \
      EXIT_OTHER_MACHINE) "; "                                                                     \
                          "mkdir -p \"${d%%/*}\" && t=$(mktemp -d \"$d.XXXXXX\") || exit 1; "      \
                          "tar -xmof - -C \"$t\" && test -e \"$t/" LANES_PARCEL_PROGRAM "\" && "   \
                          "{ test -e \"$d/" LANES_PARCEL_PROGRAM                                   \
                          "\" || { rm -rf \"$d\" && mv \"$t\" \"$d\"; }; }; "                      \
                          "s=$?; rm -rf \"$t\"; exit $s"

/* These win over the person's configuration: the host gets nothing of this computer's. */
static const char *const options[] = {
  "-oBatchMode=yes",
  "-oStrictHostKeyChecking=yes",
  "-oNoHostAuthenticationForLocalhost=no",
  "-oForwardAgent=no",
  "-oForwardX11=no",
  "-oClearAllForwardings=yes",
  "-oTunnel=no",
  "-oGSSAPIDelegateCredentials=no",
  "-oPermitLocalCommand=no",
  "-oControlMaster=no",
  "-oRemoteCommand=none",
  "-oRequestTTY=no",
  "-oEscapeChar=none",
  "-oLogLevel=ERROR",
  "-oConnectTimeout=15",
  "-oServerAliveInterval=15",
  NULL,
};

/* What ssh says, the most telling first. Each advice takes the address. */
static const struct
{
  const char *words;
  const char *advice;
} refusals[] = {
  { "IDENTIFICATION HAS CHANGED",
    N_ ("The host key has changed, so this may be another machine. If you know why it changed, "
        "“ssh %s” says how to remove the old key.") },
  { "Host key verification failed",
    N_ ("The host key is not known. Run “ssh %s” once, compare the fingerprint with the host’s, "
        "and accept it.") },
  { "Permission denied (",
    N_ ("The host refused your keys, and Lanes never asks for a password. Run “ssh-copy-id %s”, "
        "and load a key that has a passphrase with “ssh-add”.") },
};

struct _LanesSshLine
{
  LanesLine parent_instance;

  LanesHost *host;
  LanesParcel *parcel; /* NULL until the first attempt */
};

G_DEFINE_FINAL_TYPE (LanesSshLine, lanes_ssh_line, LANES_TYPE_LINE)

/* Takes the descriptors. */
static LanesCarrier *
spawn_ssh (LanesSshLine *self, const char *script, int input_fd, int output_fd, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *command =
      g_strdup_printf ("exec sh -c 'd=${XDG_CACHE_HOME:-$HOME/.cache}/lanes/host/%s; %s'",
                       self->parcel->fingerprint, script);
  const char *config = lanes_host_get_setting (self->host, "ssh-config");
  const char *agent = lanes_host_get_setting (self->host, "ssh-agent");
  g_auto (GStrv) argv = NULL;

  /* A daemon that an MCP client started has no such variable. */
  if (agent != NULL && g_file_test (agent, G_FILE_TEST_EXISTS))
    g_subprocess_launcher_setenv (launcher, "SSH_AUTH_SOCK", agent, TRUE);

  /* A jump host's ssh is not given the options. */
  g_subprocess_launcher_setenv (launcher, "SSH_ASKPASS_REQUIRE", "never", TRUE);

  g_strv_builder_add (builder, "ssh");
  g_strv_builder_addv (builder, (const char **) options);
  if (config != NULL)
    g_strv_builder_add_many (builder, "-F", config, NULL);
  if (output_fd < 0)
    g_strv_builder_add (builder, "-oCompression=yes");
  g_strv_builder_add_many (builder, "--", lanes_host_get_url (self->host), command, NULL);
  argv = g_strv_builder_end (builder);
  return lanes_carrier_spawn (launcher, (const char *const *) argv, input_fd, output_fd, error);
}

static gboolean
explain (LanesSshLine *self, LanesCarrier *carrier, int status, GError **error)
{
  g_autofree char *complaint = lanes_carrier_dup_complaint (carrier);
  const char *url = lanes_host_get_url (self->host);

  for (gsize i = 0; status == EXIT_SSH_FAILED && i < G_N_ELEMENTS (refusals); i++)
    if (lanes_carrier_said (carrier, refusals[i].words))
      {
        g_autoptr (GString) advice = g_string_new (_ (refusals[i].advice));

        g_string_replace (advice, "%s", url, 1);
        return lanes_fail (error, LANES_ERROR_UNAVAILABLE, "%s", advice->str);
      }

  switch (status)
    {
    case EXIT_SSH_FAILED:
    case LANES_CARRIER_KILLED:
      return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                         _ ("There is no connection (%s). Check that “ssh %s” works."), complaint,
                         url);
    case EXIT_OTHER_MACHINE:
      return lanes_fail (
          error, LANES_ERROR_UNAVAILABLE,
          _ ("A host must run Linux on the same kind of processor as this computer."));
    case EXIT_CANNOT_EXECUTE:
      return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                         _ ("Programs in ~/.cache may not run (%s). Set XDG_CACHE_HOME there to a "
                            "folder in which they may."),
                         complaint);
    default:
      return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                         _ ("Lanes could not set itself up (%s). The account needs a shell, tar, "
                            "and a home folder that it can write to, with room."),
                         complaint);
    }
}

static LANES_SUSPENDS gboolean
upload (LanesSshLine *self, const char *script, int fd, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesCarrier) carrier = spawn_ssh (self, script, fd, -1, error);
  int status;

  if (carrier == NULL)
    return FALSE;
  status = lanes_carrier_wait (carrier, cancellable);
  return !g_cancellable_set_error_if_cancelled (cancellable, error) &&
         (status == 0 || explain (self, carrier, status, error));
}

static LANES_SUSPENDS gboolean
prepare (LanesSshLine *self, GCancellable *cancellable, GError **error)
{
  g_autofree char *ssh = g_find_program_in_path ("ssh");

  if (ssh == NULL)
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                       _ ("This computer has no ssh. Install the package “openssh-client” here."));
  if (self->parcel == NULL)
    self->parcel = lanes_parcel_find (cancellable, error);
  return self->parcel != NULL && lanes_host_get_tenant (self->host, error) != NULL;
}

static LanesCarrier *
dial (LanesLine *line, int fd, GCancellable *cancellable, GError **error)
{
  LanesSshLine *self = LANES_SSH_LINE (line);
  g_autofree char *arguments = NULL;
  g_autofree char *script = NULL;

  if (!prepare (self, cancellable, error))
    {
      close (fd);
      return NULL;
    }

  arguments = g_strconcat ("attach ", lanes_host_get_tenant (self->host, NULL), NULL);
  script = g_strdup_printf (RUN_SCRIPT, arguments);
  return spawn_ssh (self, script, fcntl (fd, F_DUPFD_CLOEXEC, 3), fd, error);
}

static gboolean
mend (LanesLine *line, LanesCarrier *carrier, int status, GCancellable *cancellable, GError **error)
{
  LanesSshLine *self = LANES_SSH_LINE (line);
  g_autofree char *script = NULL;
  struct utsname machine;
  int fd;

  if (status != EXIT_NO_PARCEL)
    return explain (self, carrier, status, error);

  uname (&machine);
  script = g_strdup_printf (INSTALL_SCRIPT, machine.machine);
  fd = lanes_parcel_open (self->parcel, error);
  return fd >= 0 && upload (self, script, fd, cancellable, error);
}

gboolean
lanes_ssh_line_send (LanesSshLine *self,
                     const char *image_id,
                     const char *part,
                     guint64 size,
                     int fd,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autofree char *arguments =
      g_strdup_printf ("receive %s %s %" G_GUINT64_FORMAT, image_id, part, size);
  g_autofree char *script = g_strdup_printf (RUN_SCRIPT, arguments);

  return upload (self, script, fd, cancellable, error);
}

static void
lanes_ssh_line_finalize (GObject *object)
{
  LanesSshLine *self = LANES_SSH_LINE (object);

  g_object_unref (self->host);
  g_clear_pointer (&self->parcel, lanes_parcel_free);
  G_OBJECT_CLASS (lanes_ssh_line_parent_class)->finalize (object);
}

static void
lanes_ssh_line_class_init (LanesSshLineClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_ssh_line_finalize;
  LANES_LINE_CLASS (klass)->dial = dial;
  LANES_LINE_CLASS (klass)->mend = mend;
}

static void
lanes_ssh_line_init (LanesSshLine *self)
{
}

LanesSshLine *
lanes_ssh_line_new (LanesHost *host)
{
  LanesSshLine *self = g_object_new (LANES_TYPE_SSH_LINE, NULL);

  self->host = g_object_ref (host);
  return self;
}
