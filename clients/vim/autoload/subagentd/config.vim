vim9script

export def Command(name: string): list<string>
  return get(g:, 'subagentd_cmd', ['subagentd']) + [name]
enddef

export def Width(): number
  return get(g:, 'subagentd_width', 64)
enddef

export def Side(): string
  return get(g:, 'subagentd_side', 'right')
enddef

# What is wrong with the options, if anything is.
export def Problem(): string
  const width = get(g:, 'subagentd_width', 20)
  if typename(get(g:, 'subagentd_cmd', [''])) != 'list<string>'
    return "g:subagentd_cmd must be a list, such as ['subagentd']."
  elseif type(width) != v:t_number || width < 20
    return 'g:subagentd_width must be a number of columns, from 20.'
  elseif index(['left', 'right'], get(g:, 'subagentd_side', 'right')) < 0
    return 'g:subagentd_side must be "left" or "right".'
  elseif &encoding != 'utf-8'
    return "'encoding' must be utf-8."
  endif
  return ''
enddef
