vim9script
# Shows and undoes what a session and its subagents changed.

import './compare.vim'
import './daemon.vim'
import './files.vim'
import './menu.vim'
import './text.vim'

def ShowChanges(node: dict<any>, changed: list<any>)
  if empty(changed)
    text.Notify(node.agent .. ' has no changes.')
    return
  endif
  final lines: list<string> = []
  final paths: list<string> = []
  for file in changed
    lines->extend(text.Lines(file.diff))
    paths->extend(repeat([file.path], len(lines) - len(paths)))
  endfor
  const SideBySide = () => {
    daemon.Request('session/compare', {sessionId: node.id, path: paths[line('.') - 1]},
      (file) => compare.Versions(file, {}, 'q close'))
  }
  const title = $'Changes by {node.agent} · Enter side by side · q close'
  compare.Open([{name: 'changes.diff', lines: lines, title: title}], {'<CR>': SideBySide})
enddef

def ListFrom(node: dict<any>, cursor: string, so_far: list<any>)
  daemon.Request('session/diff', {sessionId: node.id, cursor: cursor ?? v:null}, (page) => {
    if page->has_key('nextCursor')
      ListFrom(node, page.nextCursor, so_far + page.files)
    else
      ShowChanges(node, so_far + page.files)
    endif
  })
enddef

export def Diff(node: dict<any>, _: string)
  ListFrom(node, '', [])
enddef

def Revert(node: dict<any>, redo: bool)
  files.ReportUnsaved()
  daemon.Request('session/undo', {sessionId: node.id, redo: redo}, (outcome) => {
    files.Reload()
    const message = printf(redo ? 'Restored %s.' : 'Reverted %s.', outcome.reverted->join(', ') ?? 'nothing')
    if empty(outcome.conflicts)
      text.Notify(message)
    else
      text.Warn(printf('%s Changed since, and left alone: %s.', message, outcome.conflicts->join(', ')))
    endif
  })
enddef

export def Undo(node: dict<any>, _: string)
  menu.Pick($'Undo the changes by {node.agent}?', [['Undo them'], ['Keep them']], (index) => {
    if index == 0
      Revert(node, false)
    endif
  })
enddef

export def Redo(node: dict<any>, _: string)
  Revert(node, true)
enddef
