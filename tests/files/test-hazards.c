#include "lanes-file-change.h"
#include "lanes-hazards.h"

#define BASE64 "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
#define BEGIN_KEY                                                                                  \
  "-----BEGIN "                                                                                    \
  "PRIVATE KEY-----"
#define ENTRY(kind, content)                                                                       \
  (&(LanesEntry){ (char *) "a", LANES_ENTRY_##kind, FALSE, 0, (char *) content })

static void
test_secrets (void)
{
  static const struct
  {
    const char *path;
    const char *head;
    gboolean is_secret;
  } cases[] = {
    { "/p/.env", "", TRUE },
    { "/p/api/.ENV.production", "", TRUE },
    { "/p/prod.env", "", TRUE },
    { "/p/.env.example", "", FALSE },
    { "/p/.env.d/notes.txt", "", FALSE },
    { "/p/environment.c", "", FALSE },
    { "/p/id_ed25519", "", TRUE },
    { "/p/id_ed25519.pub", "", FALSE },
    { "/h/.aws/credentials", "", TRUE },
    { "/p/notes.txt", BEGIN_KEY "\n" BASE64, TRUE },
    { "/p/account.json", "{\"k\": \"" BEGIN_KEY "\\n" BASE64, TRUE },
    { "/p/.env.example", BEGIN_KEY "\n" BASE64, TRUE },
    { "/p/parser.c", "if (starts_with (\"" BEGIN_KEY "\"))", FALSE },
    { "/p/cert.pem", "-----BEGIN CERTIFICATE-----\n" BASE64, FALSE },
    { "/p/.npmrc", "//host/:_authToken=abc", TRUE },
    { "/p/.npmrc", "//host/:_authToken=${TOKEN}", FALSE },
    { "/p/.git/config", "url = https://me:word@forge.example/r", TRUE },
    { "/p/.git/config", "url = git@forge.example:r", FALSE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    if ((lanes_hazard_of_secret (cases[i].path, cases[i].head, strlen (cases[i].head)) != NULL) !=
        cases[i].is_secret)
      g_test_fail_printf ("%s holding “%s”", cases[i].path, cases[i].head);
}

static void
test_running (void)
{
  static const struct
  {
    const char *path;
    gboolean runs;
  } cases[] = {
    { "/p/.git/hooks/pre-commit", TRUE },
    { "/p/sub/.GIT/Hooks/post-checkout", TRUE },
    { "/p/.git/config", TRUE },
    { "/p/sub/.git", TRUE },
    { "/p/.vscode/tasks.json", TRUE },
    { "/p/.envrc", TRUE },
    { "/p/package.json", TRUE },
    { "/p/Makefile", TRUE },
    { "/h/.config/autostart/x.desktop", TRUE },
    { "/p/.github/workflows/ci.yml", TRUE },
    { "/p/.git/hooks/pre-commit.sample", FALSE },
    { "/p/.git/objects/ab/cdef", FALSE },
    { "/p/README.md", FALSE },
    { "/p/src/main.c", FALSE },
  };
  LanesEntry program = { .kind = LANES_ENTRY_FILE, .executable = TRUE };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    if ((lanes_hazard_of_running (cases[i].path, ENTRY (FILE, ""), ENTRY (ABSENT, "")) != NULL) !=
        cases[i].runs)
      g_test_fail_printf ("%s", cases[i].path);

  g_assert_nonnull (lanes_hazard_of_running ("/p/notes", &program, ENTRY (ABSENT, "")));
}

static void
test_links (void)
{
  static const struct
  {
    const char *path;
    const char *target;
    gboolean stays;
  } cases[] = {
    { "a", "b", TRUE },          { "a", "./b/c", TRUE },
    { "d/a", "../b", TRUE },     { "d/e/a", ".././../b", TRUE },
    { "a", "..", FALSE },        { "a", "/etc", FALSE },
    { "d/a", "../../b", FALSE }, { "d/a", "b/..", FALSE },
    { "", "b", FALSE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    if (lanes_hazard_link_stays_inside (
            &(LanesEntry){ .path = (char *) cases[i].path, .content = (char *) cases[i].target }) !=
        cases[i].stays)
      g_test_fail_printf ("%s → %s", cases[i].path, cases[i].target);
}

static void
expect_change (const LanesEntry *lane,
               const LanesEntry *host,
               const LanesEntry *base,
               LanesFileChangeKind kind,
               gboolean conflict)
{
  LanesFileChange *change = lanes_file_change_new ("/p/a", lane, host, base);

  g_assert_nonnull (change);
  g_assert_cmpint (change->kind, ==, kind);
  g_assert_cmpint (change->conflict, ==, conflict);
  lanes_file_change_free (change);
}

static void
test_three_ways (void)
{
  g_assert_null (
      lanes_file_change_new ("/p/a", ENTRY (FILE, "1"), ENTRY (FILE, "2"), ENTRY (FILE, "1")));
  g_assert_null (
      lanes_file_change_new ("/p/a", ENTRY (FILE, "2"), ENTRY (FILE, "2"), ENTRY (FILE, "1")));
  expect_change (ENTRY (FILE, "2"), ENTRY (FILE, "1"), ENTRY (FILE, "1"), LANES_FILE_MODIFIED,
                 FALSE);
  expect_change (ENTRY (FILE, "2"), ENTRY (FILE, "3"), ENTRY (FILE, "1"), LANES_FILE_MODIFIED,
                 TRUE);
  expect_change (ENTRY (FILE, "2"), ENTRY (FILE, "3"), ENTRY (ABSENT, ""), LANES_FILE_MODIFIED,
                 TRUE);
  expect_change (ENTRY (FILE, "2"), ENTRY (ABSENT, ""), NULL, LANES_FILE_ADDED, FALSE);
  expect_change (ENTRY (ABSENT, ""), ENTRY (FILE, "3"), ENTRY (FILE, "1"), LANES_FILE_DELETED,
                 TRUE);
  expect_change (ENTRY (FILE, "2"), ENTRY (FOLDER, ""), NULL, LANES_FILE_SKIPPED, FALSE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/files/hazards/secrets-by-name-and-content", test_secrets);
  g_test_add_func ("/files/hazards/what-runs-on-the-host", test_running);
  g_test_add_func ("/files/hazards/links-stay-inside", test_links);
  g_test_add_func ("/files/change/compares-three-ways", test_three_ways);
  return g_test_run ();
}
