vim9script
# The session that the panel shows. A new one is made in the daemon only when its first prompt is sent.

import './daemon.vim'
import './tree.vim' as trees

export var tree: dict<any> = trees.New()
export var choices: dict<string> = {}  # The agent, model and mode of the session that is still to be made.
export var problem: dict<any> = {}  # Why the last prompt was not taken.

var stored_seq = 0
var creating: list<dict<func>> = []
var Changed: func = () => 0

export def OnChange(Listener: func)
  Changed = Listener
enddef

def Subscribe(_: dict<any> = {})
  const id = tree.id
  if id == ''
    return
  endif
  daemon.Request('session/subscribe', {sessionId: id, afterSeq: tree.last_seq}, (reply) => {
    if id == tree.id
      stored_seq = reply.lastSeq
      Changed()
    endif
  }, daemon.ReportRefusal)
enddef

def OnEvent(event: dict<any>)
  trees.Apply(tree, event)
  Changed()
enddef

daemon.On('connected', (params) => Subscribe(params))
daemon.On('session/lagged', (params) => Subscribe(params))
daemon.On('session/event', OnEvent)

# Leaves the present session, which goes on in the daemon, for the root with this id or for a new one.
export def Switch(id = '')
  if tree.id != '' && daemon.IsConnected()
    daemon.Request('session/unsubscribe', {sessionId: tree.id}, daemon.Ignore, daemon.Ignore)
  endif
  tree = trees.New(id)
  problem = {}
  stored_seq = 0
  creating = []
  Subscribe()
  Changed()
enddef

export def Workspace(): string
  return empty(tree.root) ? getcwd() : tree.root.started.workspace
enddef

def WithSession(OnMade: func, OnError: func)
  if tree.id != ''
    OnMade(tree.id)
    return
  endif
  final waiting = creating->add({on_made: OnMade, on_error: OnError})
  if len(waiting) > 1
    return
  endif
  daemon.Request('session/create', choices->extendnew({workspace: Workspace()}), (made) => {
    if creating is waiting
      choices = {}
      Switch(made.sessionId)
    endif
    for each in waiting
      each.on_made(made.sessionId)
    endfor
  }, (error) => {
    creating = []
    for each in waiting
      each.on_error(error)
    endfor
  })
enddef

export def Prompt(prompt: string, attachments: list<dict<string>>, OnRefused: func)
  const OnError = (error) => {
    problem = error
    OnRefused()
    Changed()
  }
  problem = {}
  WithSession((id) => {
    daemon.Request('session/prompt', {sessionId: id, prompt: prompt, attachments: attachments}, daemon.Ignore, OnError)
  }, OnError)
enddef

export def Choose(chosen: dict<string>, OnDone: func = daemon.Ignore)
  if tree.id != '' || !empty(creating)
    WithSession((id) => daemon.Request('session/update', chosen->extendnew({sessionId: id}), OnDone), daemon.Report)
  else
    choices->extend(chosen)
    Changed()
  endif
enddef

export def Connect()
  const message = daemon.Connect()
  if message != ''
    problem = {message: message}
  endif
enddef

# The approvals and questions that wait. None while history is replayed: those were mostly answered long ago.
export def Requests(): list<dict<any>>
  return tree.last_seq >= stored_seq ? tree.requests : []
enddef

export def Status(): string
  if tree.id != '' && !daemon.IsConnected()
    return 'disconnected'
  endif
  const waiting = len(Requests())
  return (tree.running > 0 ? $'{tree.running} running' : '') .. (waiting > 0 ? $', {waiting} waiting' : '')
enddef
