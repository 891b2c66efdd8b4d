# shellcheck shell=bash disable=SC2034
# Completion for bash. The program gives the candidates; with none, bash offers files.
_meniscus() {
  local cur prev words cword
  _init_completion -n =: || return
  # Bash replaces only what follows an equals sign.
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${words[@]:1:cword-1}" "$cur" 2>/dev/null |
    sed 's/\t.*//; s/.*=//')
}
complete -o default -F _meniscus meniscus
