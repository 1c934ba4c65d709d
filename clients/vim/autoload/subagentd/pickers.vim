vim9script
# Choosing the agent, the model, the mode, the session and a hand-off. Each takes a name, or asks if that is empty.

import './daemon.vim'
import './menu.vim'
import './panel.vim'
import './prompt.vim'
import './session.vim'
import './text.vim'

const LISTED_SESSIONS = 200

export const MODES = [
  ['read-only', 'changes nothing'],
  ['ask', 'asks before edits and commands'],
  ['edit', 'edits freely, and asks before commands'],
  ['auto', 'edits, and runs commands in the sandbox'],
]

def Pick(what: string, rows: list<list<string>>, OnPicked: func)
  if empty(rows)
    text.Notify($'There is no {tolower(what)} to choose.')
  else
    menu.Pick(what, rows, OnPicked)
  endif
enddef

def Offer(what: string, rows: list<list<string>>)
  Pick(what, rows, (index) => session.Choose({[tolower(what)]: rows[index][0]}))
enddef

export def Mode(name: string)
  if name != ''
    session.Choose({mode: name})
  else
    Offer('Mode', MODES)
  endif
enddef

export def Agent(name: string)
  if name != ''
    session.Choose({agent: name})
    return
  endif
  daemon.Request('agent/list', {workspace: session.Workspace()}, (reply) => {
    const roots = reply.agents->filter((_, agent) => agent.userInvocable && agent.mode != 'subagent')
    Offer('Agent', roots->mapnew((_, agent) => [agent.name, agent.description]))
  })
enddef

export def Model(name: string)
  if name != ''
    session.Choose({model: name})
    return
  endif
  daemon.Request('model/list', {workspace: session.Workspace()}, (reply) => {
    Offer('Model', reply.models->mapnew((_, model) => [model, model == reply->get('default', '') ? 'the default' : '']))
  })
enddef

# A session, or any of its subagents.
def Show(found: dict<any>)
  session.Switch(found.rootId)
  panel.Show()
enddef

export def Attach(id: string)
  if id != ''
    daemon.Request('session/get', {sessionId: id}, Show)
    return
  endif
  daemon.Request('session/list', {workspace: getcwd(), limit: LISTED_SESSIONS}, (reply) => {
    const rows = reply.sessions
      ->mapnew((_, each) => [strftime('%b %d %H:%M  ', each.updatedMs / 1000) .. each.status, each.title])
    Pick('Session', rows, (index) => Show(reply.sessions[index]))
  })
enddef

def Take(handoff: dict<any>)
  final chosen: dict<string> = {agent: handoff.agent}
  if handoff->has_key('model')
    chosen.model = handoff.model
  endif
  session.Choose(chosen, (_) => {
    if handoff.send
      prompt.Send(handoff.prompt)
    else
      prompt.Prefill(handoff.prompt)
      feedkeys("\<Cmd>Subagentd\<CR>", 'n')  # Insert mode cannot be started from a callback.
    endif
  })
enddef

export def Handoff()
  const handoffs = session.tree.root->get('result', {})->get('handoffs', [])
  const rows = handoffs->mapnew((_, handoff) => [handoff.label, $'{handoff.agent}: {handoff.prompt}'])
  Pick('Hand-off', rows, (index) => Take(handoffs[index]))
enddef
