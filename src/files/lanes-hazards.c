#include "config.h"

#include "lanes-hazards.h"

#include <fnmatch.h>
#include <glib/gi18n.h>

/* A pattern matches the end of a path from any slash on, in any case, since some disks ignore it.
 * The first row that matches decides, and a row without a reason clears the file. */
typedef struct
{
  const char *reason;
  const char *patterns;
} Rule;

static const Rule secret_names[] = {
  { NULL, ".env*.example .env*.sample .env*.template .env*.dist *.pub .ssh/known_hosts" },
  { N_ ("an environment file"),
    ".env .env.* .env-* *.env .envrc .dev.vars *.tfvars *.tfstate *.tfstate.backup" },
  { N_ ("a private key"), "id_rsa* id_dsa* id_ecdsa* id_ed25519* *.p12 *.pfx *.ppk *.jks "
                          "*.keystore *.kdbx master.key .ssh/* .gnupg/*" },
  { N_ ("a file of credentials"),
    ".netrc .pgpass .pypirc .git-credentials .htpasswd .vault-token credentials.json "
    ".credentials.json client_secret*.json secrets.y*ml secrets.json .aws/* .azure/* .kube/config "
    ".docker/config.json .config/gcloud/* .config/gh/hosts.yml .cargo/credentials* "
    ".gem/credentials .password-store/* keyrings/*.keyring" },
};

/* Regular expressions, for the files that match the pattern. */
static const struct
{
  const char *reason;
  const char *patterns;
  const char *expression;
} secret_contents[] = {
  { N_ ("a private key"), "*",
    "PRIVATE KEY( BLOCK)?-----(\\s|\\\\[rn])+([\\w-]+: .{0,100}\\s+){0,4}[A-Za-z0-9+/]{40}" },
  { N_ ("a file of credentials"), ".npmrc .yarnrc .yarnrc.yml",
    "(?i)(_auth|authToken|_password)\"?\\s*[=:]\\s*\"?[^$\\s\"]" },
  { N_ ("a file of credentials"), ".git/config .git/modules/*/config pip.conf",
    "(?i)https?://([^/@\\s]{1,200}:[^/@\\s]{1,500}|[^/"
    "@\\s]{30,500})@|extraheader\\s*=\\s*\"?authorization" },
};

static const Rule running_names[] = {
  { NULL, ".git/hooks/*.sample" },
  { N_ ("Git runs it, or what it names"),
    ".git .git/hooks .git/hooks/* .git/*config* .git/*commondir .git/info/attributes "
    ".git/modules/*/hooks/* .git/rebase-*/* .gitconfig .config/git/* .gitmodules .gitattributes "
    ".githooks/* .husky/* .pre-commit-config.y*ml lefthook.y*ml .hg/hgrc" },
  { N_ ("an editor or an agent runs it, or what it names"),
    ".vscode/* *.code-workspace .idea/* .devcontainer/* .devcontainer.json .exrc .vimrc .nvim.lua "
    ".dir-locals.el .mcp.json .claude/settings*.json .claude/hooks/* .cursor/*.json "
    ".codex/config.toml .gemini/settings.json" },
  { N_ ("a shell or the desktop runs it"),
    ".envrc .profile .bash* .zsh* .zprofile .zlogin .xprofile .xinitrc .config/fish/* "
    ".config/systemd/* .config/environment.d/* *.desktop .ssh/* .local/bin/* mise.toml "
    ".mise.toml" },
  { N_ ("building, testing or installing runs it"),
    "Makefile GNUmakefile *.mk justfile meson.build CMakeLists.txt *.cmake configure configure.ac "
    "package.json .npmrc .yarnrc* .pnpmfile.cjs *.config.js *.config.[cm]js *.config.ts "
    "node_modules/* setup.py pyproject.toml conftest.py tox.ini noxfile.py sitecustomize.py *.pyc "
    "site-packages/* build.rs .cargo/config* Gemfile Rakefile *.gradle *.gradle.kts pom.xml "
    "composer.json Dockerfile Containerfile *compose.y*ml Vagrantfile flake.nix shell.nix" },
  { N_ ("continuous integration runs it"),
    ".github/workflows/* .github/actions/* .gitlab-ci.yml .circleci/* Jenkinsfile" },
};

static gboolean
matches (const char *patterns, const char *path)
{
  for (const char *next = patterns; *next != '\0'; next += strspn (next, " "))
    {
      char pattern[64] = "*/";
      gsize length = strcspn (next, " ");

      g_assert (length < sizeof pattern - 2);
      memcpy (pattern + 2, next, length);
      next += length;

      /* Only a pattern with a folder in it may span folders. */
      if (fnmatch (pattern, strchr (pattern + 2, '/') != NULL ? path : strrchr (path, '/'),
                   FNM_CASEFOLD) == 0)
        return TRUE;
    }

  return FALSE;
}

static const char *
find_reason (const Rule *rules, gsize n_rules, const char *path, gboolean *matched)
{
  for (gsize i = 0; i < n_rules; i++)
    if ((*matched = matches (rules[i].patterns, path)))
      return rules[i].reason != NULL ? _ (rules[i].reason) : NULL;

  return NULL;
}

static GRegex *
get_expression (gsize index)
{
  static GRegex *compiled[G_N_ELEMENTS (secret_contents)];

  if (g_once_init_enter (&compiled[index]))
    g_once_init_leave (&compiled[index],
                       g_regex_new (secret_contents[index].expression, G_REGEX_RAW, 0, NULL));
  return compiled[index];
}

const char *
lanes_hazard_of_secret (const char *path, const char *head, gsize size)
{
  gboolean matched;

  for (gsize i = 0; i < G_N_ELEMENTS (secret_contents); i++)
    if (matches (secret_contents[i].patterns, path) &&
        g_regex_match_full (get_expression (i), head, (gssize) size, 0, 0, NULL, NULL))
      return _ (secret_contents[i].reason);

  return find_reason (secret_names, G_N_ELEMENTS (secret_names), path, &matched);
}

const char *
lanes_hazard_of_running (const char *path, const LanesEntry *entry, const LanesEntry *old)
{
  gboolean matched = FALSE;
  const char *reason;

  if (entry->kind != LANES_ENTRY_FILE && entry->kind != LANES_ENTRY_LINK)
    return NULL;

  reason = find_reason (running_names, G_N_ELEMENTS (running_names), path, &matched);
  if (matched)
    return reason;
  if (entry->executable || old->executable)
    return _ ("it is a program");

  /* As “.vscode” or “.config”, a link would turn harmless names into any of the above. */
  return entry->kind == LANES_ENTRY_LINK ? _ ("it is a link, which can stand in for a program")
                                         : NULL;
}

gboolean
lanes_hazard_link_stays_inside (const LanesEntry *entry)
{
  g_auto (GStrv) steps = g_strsplit (entry->content, "/", -1);
  int depth = 0;

  if (*entry->path == '\0' || *entry->content == '\0' || *entry->content == '/')
    return FALSE;

  for (const char *p = entry->path; *p != '\0'; p++)
    depth += *p == '/';

  /* After a name, which may be a link too, nobody can tell where “..” leads. */
  for (gsize i = 0; steps[i] != NULL; i++)
    if (g_str_equal (steps[i], ".."))
      {
        if (depth-- <= 0)
          return FALSE;
      }
    else if (*steps[i] != '\0' && !g_str_equal (steps[i], "."))
      depth = 0;

  return TRUE;
}
