# Completion for lanes. It knows its own commands, options and lanes; files are offered otherwise.

function __lanes_offers
    set --local words (commandline --tokenize --current-process --cut-at-cursor)
    set --local current (commandline --current-token --cut-at-cursor)
    $words[1] --complete $words[2..] "$current" 2>/dev/null
end

complete --command lanes --condition 'count (__lanes_offers) >/dev/null' --no-files --arguments '(__lanes_offers)'
