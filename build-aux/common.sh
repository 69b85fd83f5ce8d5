# shellcheck shell=bash
# The set-up that the scripts beside this file share. It prints only to standard error, and never
# reads standard input, so that `build-aux/run mcp` can be an MCP server's command.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)

say() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
}

# Exits as `lanes` does when something is not available here.
die() {
  say "$@"
  exit 4
}

# If the arguments ask for help, prints the comment at the top of the script and exits.
answer_help() {
  [[ ${1-} =~ ^(-h|--help)$ ]] || return 0
  sed -n '2,${/^#/!q;s/^# \?//p}' "$0"
  exit
}

# The entries of the given lists in build-aux/packages.
listed_packages() {
  local list
  for list; do
    grep -vE '^\s*(#|$)' "$root/build-aux/packages/$list.txt"
  done | sort -u
}

# Of the entries on standard input, those that no installed package is or provides.
select_missing() {
  awk -F '|' '
    NR == FNR {
      if (sub(/^installed /, ""))
        for (n = split($0, words, /[ ,]+/); n > 0; n--) have[words[n]]
      next
    }
    { for (i = 1; i <= NF; i++) if ($i in have) next; print }
  ' <(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n') -
}

# The first of an entry's alternatives that apt can install, or else its last.
choose_alternative() {
  local name
  for name in ${1//|/ }; do
    [ "$name" != "${1##*|}" ] || break
    if LC_ALL=C apt-cache policy "$name" | grep 'Candidate: [^(]' >/dev/null; then break; fi
  done
  echo "$name"
}

apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=600
    -o Dpkg::Use-Pty=0 -o Acquire::Retries=3 "$@")
  [ "$EUID" -eq 0 ] || command=(sudo --preserve-env="http_proxy,https_proxy,no_proxy" "${command[@]}")
  "${command[@]}" </dev/null >/dev/null
}

has_apt() {
  command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

# Installs what the given lists name and the system lacks.
install_packages() {
  local entry missing packages=() by_hand

  if ! has_apt; then
    if ! compgen -G "$root/_build*/build.ninja" >/dev/null; then
      say "This system has no apt. Install its equivalents of these Debian packages:"
      listed_packages "$@" | paste -sd ' ' | fold -sw 100 >&2
    fi
    return
  fi

  mapfile -t missing < <(listed_packages "$@" | select_missing)
  [ ${#missing[@]} -gt 0 ] || return 0

  say "Installing ${missing[*]//|/ or }"
  if [ "$EUID" -eq 0 ] || command -v sudo >/dev/null; then
    apt_get update || say "Going on with the package lists as they are."
  fi
  for entry in "${missing[@]}"; do packages+=("$(choose_alternative "$entry")"); done

  by_hand="apt-get install --no-install-recommends ${packages[*]}"
  [ "$EUID" -eq 0 ] || command -v sudo >/dev/null || die "There is no sudo. As root, run: $by_hand"
  apt_get install --no-install-recommends "${packages[@]}" || die "That failed. As root, run: $by_hand"
}

install_node_modules() {
  local stamp=$root/tests/node_modules/.installed-lock.json

  cmp -s "$root/tests/package-lock.json" "$stamp" && return
  say "Installing the tests' npm packages"
  (cd "$root/tests" && npm ci --no-audit --no-fund --loglevel=error </dev/null >&2)
  cp "$root/tests/package-lock.json" "$stamp"
}

# Builds everything with ASan, UBSan and libFuzzer's probes, and has each report end its program.
build_sanitized() {
  export LANES_BUILD_DIR=$root/_build-sanitized G_SLICE=always-malloc G_DEBUG=gc-friendly
  export LSAN_OPTIONS=suppressions=$root/tests/support/leaks.txt:print_suppressions=0
  export UBSAN_OPTIONS=print_stacktrace=1
  CC=clang build "$LANES_BUILD_DIR" -Db_sanitize=address,undefined -Db_lundef=false -Doptimization=1 \
    -Ddebug=false -Dc_args='-gline-tables-only -fsanitize=fuzzer-no-link -fno-sanitize-recover=all -w'
}

# build FOLDER [MESON OPTION…]: configures the folder if it is new, and brings it up to date.
build() {
  local folder=$1 log=$1/build.log
  shift

  { mkdir -p "$folder" && [ -w "$folder" ]; } 2>/dev/null ||
    die "Cannot write to $folder. Use a checkout of your own, or remove what another user built."
  (
    flock 9 # Several agents may start at once.
    if [ ! -e "$folder/build.ninja" ]; then
      meson setup "$@" "$folder" "$root" >"$log" 2>&1 || { tail -n 20 "$log"; exit 1; }
    fi
    ninja -C "$folder" -n | grep 'no work to do' >/dev/null && exit

    say "Building in $folder"
    if [ -t 1 ]; then
      ninja -C "$folder"
    else
      ninja -C "$folder" -k 10 | { grep -vE '^\[[0-9]+/[0-9]+\] |^ninja: Entering' || true; }
    fi
  ) 9<"$folder" </dev/null >&2 || die "The build failed."
}
