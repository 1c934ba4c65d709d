vim9script
# How each part of a tree looks.

import './lines.vim'
import './text.vim'

const NO_MODEL = 1006
const FAILED = ['✗ ', 'Error']
const MARKS = {
  note: ['· ', 'Dim'],
  idle: ['○ ', 'Dim'],
  pending: ['○ ', 'Dim'],
  running: ['● ', 'Running'],
  in_progress: ['● ', 'Running'],
  asking: ['? ', 'Warning'],
  completed: ['✓ ', 'Done'],
  cancelled: ['■ ', 'Warning'],
}

def Ending(result: dict<any>): string
  const word = result.status == 'completed' ? ' in ' : ' after '
  return result.status->tr('_', ' ') .. word .. text.Duration(result.durationMs)
enddef

def Activity(node: dict<any>): string
  if !empty(node.result)
    return node.status == 'completed' ? text.Duration(node.result.durationMs) : Ending(node.result)
  elseif node.asking > 0
    return 'waits for you'
  elseif !empty(node.draft)
    const tail = text.Tail(node.draft.text, 120)->trim()
    return tail->strpart(tail->strridx("\n") + 1)
  endif
  for item in node.calls->values()
    if item.kind == 'tool'
      return item.title
    endif
  endfor
  return node.activity
enddef

def Plans(page: dict<any>, node: dict<any>)
  for entry in node.status == 'running' ? node.todo : []
    lines.Paragraph(page, entry.text, entry.status == 'completed' ? 'Dim' : '', MARKS[entry.status])
  endfor
  for queued in node.queued
    lines.Paragraph(page, queued .. ' (queued)', 'Dim', ['❯ ', 'Dim'])
  endfor
enddef

def User(page: dict<any>, item: dict<any>)
  lines.Paragraph(page, item.text, 'User', ['❯ ', 'User'])
  for attachment in item.event->get('attachments', [])
    lines.Add(page, [['  + ' .. text.OneLine(attachment.path), 'Dim']])
  endfor
enddef

def Assistant(page: dict<any>, item: dict<any>)
  if item.title != ''
    lines.Add(page, [[text.OneLine(item.title) .. ':', 'Agent']])
  endif
  lines.Markdown(page, item.text)
enddef

def Tool(page: dict<any>, item: dict<any>)
  const status = item->get('status', 'note')
  const mark = MARKS->get(status, FAILED)
  const outcome = mark == FAILED || status == 'cancelled' ? '  ' .. status : ''
  const title = text.Fit(item.title, item.open ? v:numbermax : page.width - len(page.indent) - len(outcome) - 4)
  lines.Add(page, [['  ', ''], mark, [title, 'Tool'], [outcome, mark[1]]])
  if item.open && item->get('diff', '') != ''
    lines.Diff(page, item.diff)
  elseif item.open
    lines.Arguments(page, item->get('input', {}))
    lines.Quote(page, item.text, 'Dim')
  endif
enddef

def Notice(page: dict<any>, item: dict<any>)
  const group = {warning: 'Warning', error: 'Error'}->get(item.event.severity, 'Dim')
  lines.Paragraph(page, item.text, group, ['! ', group])
  if item.event->has_key('grants')
    lines.Paragraph(page, 'To review them: :SubagentdTrust', 'Dim')
  endif
enddef

def Result(page: dict<any>, item: dict<any>)
  const result = item.event.result
  const usage = result.totalUsage
  const facts = printf(' · %d tokens', usage.inputTokens + usage.outputTokens)
    .. (usage->has_key('costUsd') ? printf(' · $%.4f', usage.costUsd) : '')
  lines.Add(page, [MARKS->get(result.status, FAILED), [Ending(result) .. facts, 'Dim']])
  if result->has_key('error')
    lines.Paragraph(page, result.error.message, 'Error')
  endif
  if !empty(result.changedFiles)
    lines.Paragraph(page, 'changed: ' .. result.changedFiles->join(', '), 'Dim')
  endif
  for title in result.denied
    lines.Paragraph(page, 'denied: ' .. title, 'Warning')
  endfor
  if result->has_key('unmerged')
    const paths = result.unmerged.paths->join(', ')
    lines.Paragraph(page, printf('not merged from %s: %s', result.unmerged.worktree, paths), 'Warning')
  endif
enddef

const BY_KIND: dict<func> = {user: User, assistant: Assistant, tool: Tool, note: Tool, notice: Notice, result: Result}

# A subagent's line never wraps, so that the tree keeps still while it changes.
def Headline(page: dict<any>, node: dict<any>)
  const name = text.Fit(node.agent, page.width - len(page.indent) - 4)
  const room: number = page.width - len(page.indent) - 4 - strwidth(name)
  const doing = '  ' .. Activity(node)
  const title = text.Fit(' ' .. node.started->get('title', ''), max([room / 2, room - strwidth(doing)]))
  lines.Add(page, [
    [node.fold == 2 ? '▾ ' : '▸ ', 'Dim'],
    MARKS->get(node.asking > 0 ? 'asking' : node.status, FAILED),
    [name, 'Agent'],
    [title, ''],
    [text.Fit(doing, room - strwidth(title)), node.asking > 0 ? 'Warning' : 'Dim'],
  ])
enddef

def Origin(node: dict<any>): string
  const reason = node.started->get('reason', '')
  return (node.started.invocation == 'manual' ? 'chosen by you' : 'chosen by the model')
    .. (reason != '' && reason != node.started->get('title', '') ? ': ' .. reason : '')
    .. (node.model != '' ? ' · ' .. node.model : '')
enddef

def Agent(page: dict<any>, item: dict<any>)
  final node = page.nodes[item.child]
  const indent = page.indent
  page.node = node
  Headline(page, node)
  page.indent = indent .. (node.fold == 2 ? '    ' : '  ')
  if node.fold == 2
    lines.Add(page, [[text.OneLine(Origin(node)), 'Dim']])
  endif
  for each in node.items
    if node.fold == 2 || (node.fold == 1 && each.kind == 'agent')
      page->extend({node: node, item: each})
      Draw(page, each)
    endif
  endfor
  if node.fold == 2
    page->extend({node: node, item: item})
    Plans(page, node)
  endif
  page.indent = indent
enddef

def Draw(page: dict<any>, item: dict<any>)
  if item.kind == 'agent'
    Agent(page, item)
  else
    BY_KIND[item.kind](page, item)
  endif
enddef

def StandsApart(item: dict<any>): bool
  return item.kind == 'user' || item.kind == 'assistant' || item.kind == 'result'
enddef

export def Item(tree: dict<any>, slot: number, width: number): list<dict<any>>
  final page = lines.New()->extend({nodes: tree.nodes, width: width})
  final item = tree.root.items[slot]
  if slot > 0 && (StandsApart(item) || StandsApart(tree.root.items[slot - 1]))
    lines.Add(page, [])
  endif
  page.item = item
  Draw(page, item)
  return page.list
enddef

# What follows the transcript. It always has a line.
export def Footer(root: dict<any>, problem: dict<any>): list<dict<any>>
  final page = lines.New()
  lines.Add(page, [])
  if empty(root) || empty(root.items)
    lines.Paragraph(page, 'Write below, and press Enter.', 'Dim')
    lines.Paragraph(page, "@ names an agent, / a prompt file and # a file.\ng? lists the keys.", 'Dim')
    lines.Add(page, [])
  elseif root.status == 'running'
    lines.Paragraph(page, root.activity, 'Dim', MARKS.running)
  endif
  if !empty(root)
    Plans(page, root)
    for handoff in root.result->get('handoffs', [])
      lines.Add(page, [['→ ', 'Agent'], [text.OneLine(handoff.label), ''], ['  gh', 'Key']])
    endfor
  endif
  lines.Paragraph(page, problem->get('message', ''), 'Error', FAILED)
  lines.Paragraph(page, problem->get('code', 0) == NO_MODEL ? 'To set one up: :SubagentdSetup' : '', 'Dim')
  return page.list
enddef

export def Asker(request: dict<any>): string
  return text.OneLine(request.agentPath->join(' › '))
enddef

# An approval.requested or a question.asked.
export def Request(request: dict<any>): list<dict<any>>
  final page = lines.New()
  lines.Add(page, [[Asker(request), 'Agent'], [' asks: ', ''], [text.OneLine(request->get('title', '')), 'Heading']])
  lines.Paragraph(page, request->get('reason', ''), 'Dim')
  if request->has_key('beyond')
    lines.Paragraph(page, request.beyond == 'network' ? 'It gets the network.' : 'It runs with no sandbox.', 'Error')
  endif
  if request->has_key('question') || request->has_key('command') || request->has_key('diff')
    lines.Quote(page, request->get('question', request->get('command', '')))
    lines.Diff(page, request->get('diff', ''))
  else
    lines.Arguments(page, request.input)  # The title may be cut, and a host says nothing of what is sent to it.
  endif
  for option in request->get('options', [])
    lines.Add(page, [['  - ', 'Dim'], [text.OneLine(option), '']])
  endfor
  return page.list
enddef
