vim9script
# What a tree's events add up to. It knows nothing of buffers or of the connection.
#
# A node is a session, and its items are what happened in it. An item's `kind` is user, assistant, tool, note, agent,
# notice or result. The `slot` of either is its place among the root's items, or that of the subagent that holds it;
# `dirty` has the slots that have changed since they were drawn.
#
# At every call Vim walks each argument to check its type, and stops only at a collection whose members' type is
# declared. So all that can grow is declared so: otherwise each event costs as much as the whole tree is large.

import './text.vim'

const KEPT_OUTPUT_BYTES = 4000

export def New(id = ''): dict<any>
  final nodes: dict<dict<any>> = {}
  final requests: list<dict<any>> = []
  final dirty: dict<bool> = {}
  return {id: id, root: {}, nodes: nodes, last_seq: 0, running: 0, requests: requests, dirty: dirty}
enddef

export def Touch(tree: dict<any>, changed: dict<any>)
  tree.dirty[changed.slot] = true
enddef

def Append(tree: dict<any>, node: dict<any>, fields: dict<any>): dict<any>
  final item: dict<any> = {slot: node.slot < 0 ? len(node.items) : node.slot, text: '', title: '', open: false}
  node.items->add(item->extend(fields))
  Touch(tree, item)
  return item
enddef

def Start(tree: dict<any>, event: dict<any>)
  final parent = tree.nodes->get(event->get('parentId', ''), {})
  if empty(parent) && event.sessionId != tree.id
    return
  endif
  final items: list<dict<any>> = []
  final calls: dict<dict<any>> = {}
  # `fold` says how much shows: 0 for its line, 1 for its subagents too, and 2 for everything.
  final node: dict<any> = {
    id: event.sessionId, agent: event.agent, model: event->get('model', ''), mode: event->get('mode', ''),
    started: event, slot: -1, items: items, calls: calls, queued: [], todo: [], draft: {}, thought: {}, result: {},
    status: 'idle', activity: '', asking: 0, fold: 1,
  }
  tree.nodes[node.id] = node
  if empty(parent)
    tree.root = node
    return
  endif
  # It takes the place of the call that started it.
  final item = parent.calls->get(event->get('toolCallId', ''), {}) ?? Append(tree, parent, {})
  item->extend({kind: 'agent', child: node.id})
  node.slot = item.slot
enddef

def Stream(tree: dict<any>, node: dict<any>, part: string, delta: dict<any>)
  if empty(node[part])
    node[part] = Append(tree, node, part == 'draft' ? {kind: 'assistant'} : {kind: 'note', title: 'Thinking'})
  endif
  final item = node[part]
  item.text = delta->get('restart', false) ? delta.text : item.text .. delta.text
  node.activity = part == 'draft' ? '' : 'thinking'
  Touch(tree, item)
enddef

def Complete(tree: dict<any>, node: dict<any>, event: dict<any>)
  if event.role == 'user'
    if node.queued->get(0, '') == event.text
      node.queued = node.queued[1 :]
    endif
    Append(tree, node, {kind: 'user', text: event.text, event: event})
  elseif event.role == 'daemon'
    Append(tree, node, {kind: 'note', title: event.text->matchstr("[^\n]*"), text: event.text})
  else
    if event->has_key('reasoning')
      Stream(tree, node, 'thought', {text: event.reasoning, restart: true})
    endif
    if event.text != '' || !empty(node.draft)
      Stream(tree, node, 'draft', {text: event.text, restart: true})
      node.draft.title = event->get('answeredBy', '')
    endif
    node->extend({draft: {}, thought: {}, activity: ''})
  endif
enddef

def FollowCall(tree: dict<any>, node: dict<any>, event: dict<any>)
  if !node.calls->has_key(event.toolCallId)
    node.calls[event.toolCallId] = Append(tree, node, {
      kind: 'tool', status: 'running', path: event->get('path', ''), input: event->get('input', {}),
    })
  endif
  final item = node.calls[event.toolCallId]
  item.title = event->get('title', item.title)
  if event.type == 'tool.output'
    item.text = text.Tail(item.text .. event.text, KEPT_OUTPUT_BYTES)
  elseif event.type == 'tool.finished'
    item->extend({status: event.status, text: event.output, diff: event->get('diff', '')})
    node.calls->remove(event.toolCallId)
  endif
  Touch(tree, item)
enddef

def RequestId(event: dict<any>): string
  return event->get('approvalId', event->get('questionId', ''))
enddef

def Settle(tree: dict<any>, node: dict<any>, event: dict<any>)
  const before = len(tree.requests)
  tree.requests->filter((_, request) => RequestId(request) != RequestId(event))
  node.asking -= before - len(tree.requests)
enddef

def Change(tree: dict<any>, node: dict<any>, event: dict<any>)
  const type: string = event.type
  if type == 'message.delta' || type == 'reasoning.delta'
    Stream(tree, node, type == 'message.delta' ? 'draft' : 'thought', event)
  elseif type == 'message.completed'
    Complete(tree, node, event)
  elseif type == 'message.queued' && event.role == 'user'
    node.queued->add(event.text)
  elseif type == 'tool.started' || type == 'tool.output' || type == 'tool.finished'
    FollowCall(tree, node, event)
  elseif type == 'turn.started'
    tree.running += 1
    node->extend({status: 'running', model: event.model, activity: '', result: {}})
  elseif type == 'turn.finished'
    tree.running -= 1
    node->extend({status: event.result.status, result: event.result, draft: {}, thought: {}})
    Append(tree, node, {kind: 'result', event: event})
  elseif type == 'approval.requested' || type == 'question.asked'
    node.asking += 1
    event.input = node.calls->get(event.toolCallId, {})->get('input', {})
    tree.requests->add(event)
  elseif type == 'approval.resolved' || type == 'question.answered'
    Settle(tree, node, event)
  elseif type == 'session.updated'
    for field in ['agent', 'model', 'mode']
      node[field] = event->get(field, node[field])
    endfor
  elseif type == 'request.waiting'
    node.activity = event.state == 'sending' ? '' : event.state
  elseif type == 'todo.updated'
    node.todo = event.items
  elseif type == 'history.compacted'
    Append(tree, node, {kind: 'note', title: 'Earlier messages were summed up', text: event.summary})
  elseif type == 'notice'
    Append(tree, node, {kind: 'notice', text: event.text, event: event})
  endif
enddef

# Events that are out of order or of another tree are the end of an earlier subscription, and are dropped.
export def Apply(tree: dict<any>, event: dict<any>)
  if event->has_key('seq') && event.seq != tree.last_seq + 1
    return
  endif
  if event.type == 'session.started'
    Start(tree, event)
  endif
  if tree.nodes->has_key(event.sessionId)
    tree.last_seq = event->get('seq', tree.last_seq)
    Change(tree, tree.nodes[event.sessionId], event)
    Touch(tree, tree.nodes[event.sessionId])
  endif
enddef
