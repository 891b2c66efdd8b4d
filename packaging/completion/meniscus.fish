# Completion for fish. The program gives the candidates; with none, fish offers files.
function __meniscus_candidates
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    $words[1] --complete $words[2..] "$typed" 2>/dev/null | string match --entire --regex .
end
complete --command meniscus --condition '__meniscus_candidates >/dev/null' --no-files --arguments '(__meniscus_candidates)'
