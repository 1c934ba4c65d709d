vim9script
# The plugin's own buffers and windows. Keys map a key of Normal mode to a function, or to other keys.

const HIGHLIGHTS = {
  Agent: 'Function', Code: 'String', Dim: 'Comment', Done: 'MoreMsg', Error: 'WarningMsg',
  Heading: 'Title', Key: 'Special', Running: 'Identifier', Tool: 'Comment', User: 'Statement',
  Warning: 'PreProc',
  Added: hlexists('Added') ? 'Added' : 'Type', Removed: hlexists('Removed') ? 'Removed' : 'WarningMsg',
}
for [name, link] in HIGHLIGHTS->items()
  execute 'highlight default link Subagentd' .. name link
  prop_type_add('Subagentd' .. name, {highlight: 'Subagentd' .. name})
endfor

export const ANSWER_KEYS: dict<any> = {
  ga: '<Plug>(subagentd-allow)',
  gA: '<Plug>(subagentd-always)',
  gr: '<Plug>(subagentd-deny)',
  gR: ':SubagentdDeny<Space>',
}

const PANEL_KEYS = ANSWER_KEYS->extendnew({
  gd: '<Plug>(subagentd-preview)',
  gh: '<Plug>(subagentd-handoff)',
  'g?': '<Cmd>help subagentd-keys<CR>',
  '<C-c>': '<Cmd>SubagentdStop all<CR>',
})

var created = 0

# The name may be a model's, so it is only ever given to a function.
export def Create(name: string): number
  created += 1
  const buffer = bufadd($'subagentd://{created}/{name}')
  for [option, value] in items({buftype: 'nofile', bufhidden: 'hide', swapfile: 0, modeline: 0, undolevels: -1})
    setbufvar(buffer, '&' .. option, value)
  endfor
  noautocmd silent bufload(buffer)
  setbufvar(buffer, '&modifiable', 0)
  return buffer
enddef

# In the current buffer.
export def Map(keys: dict<any>)
  b:subagentd_actions = keys->values()
  var index = 0
  for [key, Action] in keys->items()
    const to = type(Action) == v:t_string ? Action : $'<Cmd>call b:subagentd_actions[{index}]()<CR>'
    execute 'nnoremap <buffer> <nowait>' key to
    index += 1
  endfor
enddef

var lasting: dict<number> = {}

# One of the panel's buffers, which is made anew if the user has deleted it.
export def Lasting(name: string): number
  if !bufloaded(lasting->get(name, -1))
    lasting[name] = Create(name)
  endif
  return lasting[name]
enddef

# Makes the current window one of the panel's.
export def Furnish(name: string, keys: dict<any>, statusline: string)
  setlocal wrap linebreak breakindent winfixwidth nolist nonumber norelativenumber nospell nofoldenable
  setlocal foldcolumn=0 signcolumn=no colorcolumn= scrolloff=0 nodiff noscrollbind nocursorbind
  # What wraps hangs under the text, and not under its mark.
  setlocal breakindentopt=list:2
  &l:formatlistpat = '^\s*[-*!❯│✗] '
  &l:statusline = statusline
  &l:fillchars = (&g:fillchars == '' ? '' : &g:fillchars .. ',') .. 'eob: '
  if &filetype != 'subagentd-' .. name
    Map(PANEL_KEYS->extendnew(keys))
    &l:filetype = 'subagentd-' .. name
  endif
enddef

# Opens a window beside another without entering it, and calls Furnisher in it. The place is as for :split.
export def Split(beside: number, place: string, buffer: number, Furnisher: func): number
  win_execute(beside, $'noautocmd {place} split | noautocmd buffer {buffer}')
  const window = bufwinid(buffer)
  setwinvar(window, 'subagentd_furnish', [Furnisher])
  win_execute(window, 'call remove(w:, "subagentd_furnish")[0]()')
  return window
enddef

# Replaces the lines from `first`, which counts from 0, up to `after`. One line must remain, old or new.
export def SetText(buffer: number, first: number, after: number, texts: list<string>)
  setbufvar(buffer, '&modifiable', 1)
  const kept = min([after - first, len(texts)])
  if kept > 0
    prop_clear(first + 1, first + kept, {bufnr: buffer})
    setbufline(buffer, first + 1, texts[: kept - 1])
  endif
  if kept < len(texts)
    appendbufline(buffer, first + kept, texts[kept :])
  elseif first + kept < after
    silent deletebufline(buffer, first + kept + 1, after)
  endif
  setbufvar(buffer, '&modifiable', 0)
enddef

export def Paint(buffer: number, first: number, after: number, lines: list<dict<any>>)
  final texts: list<string> = []
  final spans: dict<list<list<number>>> = {}
  for line in lines
    const row = first + len(texts) + 1
    var joined = ''
    for [piece, group] in line.chunks
      if group != '' && piece != ''
        spans[group] = spans->get(group, [])->add([row, len(joined) + 1, row, len(joined) + len(piece) + 1])
      endif
      joined ..= piece
    endfor
    texts->add(joined)
  endfor
  SetText(buffer, first, after, texts)
  for [group, places] in spans->items()
    prop_add_list({bufnr: buffer, type: 'Subagentd' .. group}, places)
  endfor
enddef

export def LineCount(buffer: number): number
  return getbufinfo(buffer)[0].linecount
enddef
