vim9script
# Shows text in a tab page of its own, which `q` closes.

import './scratch.vim'
import './text.vim'

export def Close(buffers: list<number>)
  const origin = index(buffers, bufnr()) >= 0 ? get(t:, 'subagentd_origin', 0) : 0
  for buffer in buffers
    if bufexists(buffer)
      execute 'bwipeout!' buffer
    endif
  endfor
  win_gotoid(origin)
enddef

# Each page is {name, lines, title}, from left to right. Its name gives its file type. Gives their buffers.
export def Open(pages: list<dict<any>>, keys: dict<any>): list<number>
  const origin = win_getid()
  final buffers: list<number> = []
  const all_keys = keys->extendnew({q: () => Close(buffers)})
  for page in pages
    const buffer = scratch.Create(page.name)
    scratch.SetText(buffer, 0, 1, page.lines ?? [''])
    silent execute empty(buffers) ? 'tab' : 'vertical rightbelow' 'sbuffer' buffer
    buffers->add(buffer)
    b:subagentd_title = text.OneLine(page.title)
    &l:statusline = ' %{b:subagentd_title}'
    setlocal bufhidden=wipe
    scratch.Map(all_keys)
    if exists('#filetypedetect')
      doautocmd <nomodeline> filetypedetect BufRead
    endif
    if len(pages) > 1
      diffthis
    endif
  endfor
  t:subagentd_origin = origin
  return buffers
enddef

# Two versions of a file, {path, before, after}, in the editor's own diff mode.
export def Versions(file: dict<any>, keys: dict<any>, hint: string): list<number>
  const name = fnamemodify(file.path, ':t')
  return Open([
    {name: name, lines: text.Lines(file.before), title: 'before: ' .. fnamemodify(file.path, ':.')},
    {name: name, lines: text.Lines(file.after), title: 'after · ' .. hint},
  ], keys)
enddef
