vim9script
# The transcript's buffer. It is a block of lines for each of the root's items, and only what changed is redrawn.

import './render.vim'
import './scratch.vim'
import './session.vim'
import './tree.vim' as trees

const NO_LINE = {chunks: [], node: {}, item: {}}
# What %{} gives is shown as it is, and is not read for further items.
const STATUSLINE = " %{get(b:, 'subagentd_title', '')}%<%= %{get(b:, 'subagentd_status', '')} "

var blocks: list<list<dict<any>>> = []
var footer: list<dict<any>> = []
var drawn: dict<any> = {buffer: -1, tree: {}, width: 0}

export def Buffer(): number
  return scratch.Lasting('chat')
enddef

def LineAtCursor(): dict<any>
  var row = line('.')
  for block in bufnr() == drawn.buffer ? blocks : []
    if row <= len(block)
      return block[row - 1]
    endif
    row -= len(block)
  endfor
  return NO_LINE
enddef

# The subagent under the cursor, or else the root.
export def Target(): dict<any>
  return LineAtCursor().node ?? session.tree.root
enddef

# Lines that are the same are left alone, so that the cursor, marks and a selection stay where they are.
def Replace(row: number, old: list<dict<any>>, new: list<dict<any>>)
  const most = min([len(old), len(new)])
  var head = 0
  var tail = 0
  while head < most && old[head].chunks == new[head].chunks
    head += 1
  endwhile
  while head + tail < most && old[-1 - tail].chunks == new[-1 - tail].chunks
    tail += 1
  endwhile
  if len(old) != len(new) || head < most
    scratch.Paint(drawn.buffer, row + head, row + len(old) - tail, new->slice(head, len(new) - tail))
  endif
enddef

export def Follow(window: number)
  win_execute(window, 'keepjumps normal! Gzb')
enddef

# A window whose cursor is on the last line follows the text.
export def Draw()
  const buffer = Buffer()
  const window = bufwinid(buffer)
  if window < 0
    return
  endif
  final tree = session.tree
  if drawn.buffer != buffer || drawn.tree isnot tree
    scratch.SetText(buffer, 0, scratch.LineCount(buffer), [''])
    blocks = []
    footer = [NO_LINE]
    drawn = {buffer: buffer, tree: tree, width: 0}
  endif
  const follows = line('.', window) == line('$', window)
  const changes = getbufvar(buffer, 'changedtick')
  const width = winwidth(window)
  var row = 0
  for slot in range(empty(tree.root) ? 0 : len(tree.root.items))
    if slot == len(blocks)
      blocks->add([])
    endif
    if width != drawn.width || tree.dirty->has_key(slot)
      final block = render.Item(tree, slot, width)
      Replace(row, blocks[slot], block)
      blocks[slot] = block
    endif
    row += len(blocks[slot])
  endfor
  final ending = render.Footer(tree.root, session.problem)
  Replace(row, footer, ending)
  footer = ending
  tree.dirty->filter((_, _) => false)
  drawn.width = width
  if follows && changes != getbufvar(buffer, 'changedtick')
    Follow(window)
  endif
enddef

# Redraws an item or a node, and puts the cursor on its first line.
def Show(changed: dict<any>)
  trees.Touch(session.tree, changed)
  Draw()
  var row = 0
  for block in blocks
    for line in block
      row += 1
      if line.item is changed || line.node is changed
        cursor(row, 1)
        return
      endif
    endfor
  endfor
enddef

# Opens (1), closes (-1) or toggles (0) the tool call under the cursor, or else the subagent that the cursor is in.
def Fold(step: number)
  final item = LineAtCursor().item
  final node = LineAtCursor().node
  if index(['tool', 'note'], item->get('kind', '')) >= 0 && (step >= 0 || item.open)
    item.open = step == 0 ? !item.open : step > 0
    Show(item)
  elseif !empty(node)
    const toggled = node.fold == 2 ? 1 : 2
    node.fold = step == 0 ? toggled : max([0, min([2, node.fold + step])])
    Show(node)
  endif
enddef

def FoldAll(level: number)
  for node in session.tree.nodes->values()
    node.fold = level
    trees.Touch(session.tree, node)
  endfor
  Draw()
enddef

def EditFile()
  const path = LineAtCursor().item->get('path', '')
  if path == ''
    execute "normal! \<C-w>F"
    return
  endif
  const windows = range(1, winnr('$'))->filter((_, window) => getwinvar(window, '&buftype') == '')
  execute empty(windows) ? 'topleft vsplit' : $':{windows[0]}wincmd w'
  execute 'hide buffer' bufadd(path)
  setlocal buflisted
enddef

export def Furnish()
  scratch.Furnish('chat', {
    '<CR>': () => Fold(0),
    za: () => Fold(0),
    zo: () => Fold(1),
    zc: () => Fold(-1),
    zR: () => FoldAll(2),
    zM: () => FoldAll(0),
    gf: EditFile,
    i: '<Plug>(subagentd-open)',
    q: '<Plug>(subagentd-close)',
    s: '<Plug>(subagentd-stop)',
    r: '<Plug>(subagentd-message)',
    D: '<Plug>(subagentd-diff)',
    u: '<Plug>(subagentd-undo)',
    '<C-r>': '<Plug>(subagentd-redo)',
  }, STATUSLINE)
enddef
