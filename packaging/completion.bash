# shellcheck shell=bash
# Completion for subagentd, which works the words out itself.

_subagentd() {
  local typed=${COMP_WORDS[COMP_CWORD]} word words=()
  # bash makes three words of --option=value.
  [[ $typed != = ]] || typed=
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do [[ $word == = ]] || words+=("$word"); done

  COMPREPLY=()
  while IFS=$'\t' read -r word _; do
    case $word in
      :files) compopt -o default ;;
      :folders) compopt -o dirnames ;;
      *) COMPREPLY+=("$(printf %q "$word")") ;; # An agent's name is a stranger's text.
    esac
  done < <("$1" __complete -- "${words[@]}" "$typed" 2>/dev/null)
}

complete -F _subagentd subagentd
