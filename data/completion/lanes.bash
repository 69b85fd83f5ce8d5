# shellcheck shell=bash
# Completion for lanes. It knows its own commands, options and lanes; files are offered otherwise.

_lanes() {
  mapfile -t COMPREPLY < <("${COMP_WORDS[0]}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f 1)
}

complete -o default -F _lanes lanes
