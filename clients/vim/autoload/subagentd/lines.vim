vim9script
# Lines of highlighted text. Colour is given by position and never by pattern, so no text can pass for ours.
#
# A line is {chunks, node, item}. A chunk is its text, and its highlight group without the prefix, or ''.

import './text.vim'

const BAR = ['  │ ', 'Dim']
const DIFF_GROUPS = {'+': 'Added', '-': 'Removed', '@': 'Dim'}
const MOST_CHUNKS = 200

# `indent`, `node` and `item` are for the lines that are added next.
export def New(): dict<any>
  final all: list<dict<any>> = []  # Declared, for the reason given in tree.vim.
  return {list: all, indent: '', node: {}, item: {}}
enddef

export def Add(page: dict<any>, chunks: list<list<string>>)
  page.list->add({chunks: empty(chunks) ? [] : [[page.indent, '']] + chunks, node: page.node, item: page.item})
enddef

# The mark is two columns, before the first line.
export def Paragraph(page: dict<any>, body: string, group: string, mark = ['  ', ''])
  var before = mark
  for line in text.Lines(body)
    Add(page, [before, [line, group]])
    before = ['  ', '']
  endfor
enddef

export def Quote(page: dict<any>, body: string, group = '')
  for line in text.Lines(body)
    Add(page, [BAR, [line, group]])
  endfor
enddef

# Those of a call.
export def Arguments(page: dict<any>, input: dict<any>)
  for name in input->keys()->sort()
    Quote(page, name .. ': ' .. (type(input[name]) == v:t_string ? input[name] : json_encode(input[name])))
  endfor
enddef

export def Diff(page: dict<any>, diff: string)
  const all = text.Lines(diff)
  const has_header = len(all) > 2 && all[0] =~ '^--- ' && all[1] =~ '^+++ '
  for line in has_header ? all[2 :] : all
    Add(page, [BAR, [line, DIFF_GROUPS->get(line[0], '')]])
  endfor
enddef

def WithSpans(line: string): list<list<string>>
  final chunks: list<list<string>> = []
  var from = 0
  while len(chunks) < MOST_CHUNKS
    const [span, start, after] = line->matchstrpos('`[^`]\+`\|\*\*[^*]\+\*\*', from)
    if start < 0
      break
    endif
    chunks->extend([[line->strpart(from, start - from), ''], [span, span[0] == '`' ? 'Code' : 'Heading']])
    from = after
  endwhile
  return chunks->add([line->strpart(from), ''])
enddef

# A fence that is never closed ends with its message.
export def Markdown(page: dict<any>, body: string)
  var in_fence = false
  for line in text.Lines(body)
    if line =~ '^\s*```'
      in_fence = !in_fence
      Add(page, [[line, 'Dim']])
    elseif in_fence || line =~ '^#\+ '
      Add(page, [[line, in_fence ? 'Code' : 'Heading']])
    else
      Add(page, WithSpans(line))
    endif
  endfor
enddef
