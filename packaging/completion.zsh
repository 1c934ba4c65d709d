#compdef subagentd
# Completion for subagentd, which works the words out itself.

local line
local -a found
for line in ${(f)"$(${(Q)words[1]} __complete -- "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"}; do
  case $line in
    :files) _files; return ;;
    :folders) _files -/; return ;;
    *) found+=("${${${${line//\\/\\\\}//:/\\:}%$'\t'}/$'\t'/:}") ;;
  esac
done
_describe subagentd found
