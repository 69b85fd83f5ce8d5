# shellcheck shell=bash
# Completion for lanes. Commands and options come from its own help, so they are never out of date.

# The words that may follow "$@" in the list of commands, or LANE where a lane's name does.
_lanes_next_words() {
  LC_ALL=C.UTF-8 lanes --help | awk -F '  +' -v given="$*" '/^  [a-z]/ {
    n = split(given, before, " ")
    split($2, words, " ")
    for (i = 1; i <= n; i++)
      if (words[i] != before[i] && words[i] ~ /^[a-z]*$/) next
    word = words[n + 1]
    sub(/^\[?LANE.*/, "LANE", word)
    if (word ~ /^([a-z-]+|LANE)$/) print word
  }'
}

_lanes() {
  local current=${COMP_WORDS[COMP_CWORD]} before=("${COMP_WORDS[@]:1:COMP_CWORD-1}") words

  if [[ $current == -* ]]; then
    # Only the command's own words are passed on, so that completing never runs anything.
    local command=() word
    for word in "${before[@]}"; do
      _lanes_next_words "${command[@]}" | grep -v LANE | grep -qxF -- "$word" || break
      command+=("$word")
    done
    words=$(lanes "${command[@]}" --help 2>/dev/null | grep -oE -- ' --[a-z-]+')
  else
    words=$(_lanes_next_words "${before[@]}")
    [[ $words == LANE ]] && words=$(lanes list 2>/dev/null | awk 'NR > 1 { print $1 }')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _lanes lanes
