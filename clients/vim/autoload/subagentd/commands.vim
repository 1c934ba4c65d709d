vim9script
# What the :Subagentd commands do.

import './changes.vim'
import './chat.vim'
import './config.vim'
import './daemon.vim'
import './inbox.vim'
import './menu.vim'
import './panel.vim'
import './pickers.vim'
import './prompt.vim'
import './session.vim'
import './text.vim'

def OnTarget(Action: func(dict<any>, string), argument: string)
  if empty(chat.Target())
    text.Warn('There is no session yet.')
  else
    Action(chat.Target(), argument)
  endif
enddef

# Nothing is answered unseen: a request that is out of view is shown instead.
def OnRequest(Action: func(dict<any>, string), argument: string)
  if empty(inbox.shown)
    text.Notify('Nothing waits for an answer.')
  elseif inbox.IsInView()
    Action(inbox.shown, argument)
  else
    panel.Open()
  endif
enddef

# Runs one of the program's own interactive commands.
def InTerminal(name: string)
  botright term_start(config.Command(name), {cwd: session.Workspace()})
enddef

def Stop(node: dict<any>, argument: string)
  daemon.Request('session/cancel', {sessionId: argument == 'all' ? session.tree.id : node.id})
enddef

def Steer(node: dict<any>, message: string)
  const Send = (written: string) => daemon.Request('session/prompt', {sessionId: node.id, prompt: written})
  if message != ''
    Send(message)
  else
    menu.Input($'To {node.agent}: ', Send)
  endif
enddef

def Ask(argument: string, range: list<number>)
  if !empty(range)
    prompt.Attach(range)
  endif
  if argument == ''
    panel.Open()
  else
    prompt.Send(argument)
  endif
enddef

def Add(range: list<number>)
  prompt.Attach(range)
  panel.Open()
enddef

def New()
  session.Switch()
  panel.Open()
enddef

const COMMANDS = {
  open: (_, _) => panel.Open(),
  close: (_, _) => panel.Close(),
  toggle: (_, _) => panel.Toggle(),
  ask: Ask,
  add: (_, range) => Add(range),
  new: (_, _) => New(),
  attach: (id, _) => pickers.Attach(id),
  agent: (name, _) => pickers.Agent(name),
  model: (name, _) => pickers.Model(name),
  mode: (name, _) => pickers.Mode(name),
  handoff: (_, _) => pickers.Handoff(),
  stop: (argument, _) => OnTarget(Stop, argument),
  message: (message, _) => OnTarget(Steer, message),
  diff: (_, _) => OnTarget(changes.Diff, ''),
  undo: (_, _) => OnTarget(changes.Undo, ''),
  redo: (_, _) => OnTarget(changes.Redo, ''),
  allow: (scope, _) => OnRequest(inbox.Allow, scope),
  always: (_, _) => OnRequest(inbox.Always, ''),
  deny: (why, _) => OnRequest(inbox.Deny, why),
  answer: (answer, _) => OnRequest(inbox.Answer, answer),
  preview: (_, _) => OnRequest(inbox.Preview, ''),
  setup: (_, _) => InTerminal('setup'),
  trust: (_, _) => InTerminal('trust'),
}

# The only arguments that these commands take.
const WORDS = {allow: inbox.SCOPES, stop: ['all'], mode: pickers.MODES->mapnew((_, mode) => mode[0])}

export def Run(name: string, given = '', range: list<number> = [])
  const argument = trim(given)
  var problem = config.Problem()
  if WORDS->has_key(name) && argument != '' && index(WORDS[name], argument) < 0
    problem = printf('%s takes %s, or nothing.', name, WORDS[name]->join(', '))
  endif
  if problem != ''
    text.Notify(problem, 'ErrorMsg')
  else
    COMMANDS[name](argument, range)
  endif
enddef

export def Modes(..._: list<any>): string
  return WORDS.mode->join("\n")
enddef

export def Scopes(..._: list<any>): string
  return WORDS.allow->join("\n")
enddef

# Attaches exactly what was last selected, which a range of lines cannot say.
export def AddSelection()
  const saved = {'0': getreginfo('0'), '"': getreginfo('"')}
  const clipboard = &clipboard
  set clipboard=
  silent noautocmd normal! gvy
  const selected = getreg('0', 1, true)->join("\n")
  setreg('0', saved['0'])
  setreg('"', saved['"'])
  &clipboard = clipboard
  prompt.Attach([line("'<"), line("'>")], selected)
  Run('open')
enddef
